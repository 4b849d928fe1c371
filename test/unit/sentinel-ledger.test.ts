import dnsPacket from "dns-packet";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Ledger, MAX_ATTEMPTS } from "../../src/sentinel/ledger.ts";
import { Recorder } from "../../src/sentinel/recorder.ts";

const total = (counts) => counts.reduce((sum, count) => sum + count, 0);

test("100,000 distinct tries are all counted, in a bounded table and log", () => {
  let lines = 0;
  const ledger = new Ledger(() => lines++);
  for (let index = 0; index < 100_000; index++) ledger.record({ protocol: "dns", host: `${index}.invalid` }, index);
  expect([lines, ledger.attempts.length, ledger.overflow]).toEqual([MAX_ATTEMPTS + 1, MAX_ATTEMPTS + 1, 99_000]);
  expect(total(ledger.attempts.map(({ count }) => count))).toBe(100_000);
});

test("bursts keep every try, in order, and a late repeat keeps its own time", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(5000), { minLength: 1, maxLength: 200, size: "max" }), (times) => {
      const ledger = new Ledger(() => {});
      for (const time of [...times, 60_000]) ledger.record({ protocol: "udp" }, time);
      const [{ bursts, first }] = ledger.attempts;
      expect(bursts.length).toBeLessThanOrEqual(32);
      expect(total(bursts.map(([, count]) => count))).toBe(times.length + 1);
      expect(bursts).toEqual(bursts.toSorted(([a], [b]) => a - b));
      expect([bursts[0][0], bursts.at(-1)]).toEqual([first, [60_000, 1]]);
    }),
    { seed: 1 },
  );
});

function recorded(act) {
  const ledger = new Ledger(() => {});
  const resolver = { nameOf: (address) => (address === "198.51.100.129" ? "named.invalid" : undefined) };
  const recorder = new Recorder(ledger, resolver, () => ({ process: "tool" }));
  act({
    ask: (address, name, type = "A") =>
      recorder.datagram(
        recorder.sight({
          protocol: "udp",
          address,
          port: 53,
          payload: dnsPacket.encode({ questions: [{ type, name }] }),
        }),
      ),
    connect: (address, port, greeting) =>
      recorder.connection(recorder.sight({ protocol: "tcp", address, port }), greeting),
  });
  return ledger.attempts.map(({ first, last, bursts, process, ...rest }) => rest);
}

test("the two queries of one look-up are one attempt", () => {
  const attempts = recorded(({ ask }) => ["AAAA", "A"].map((type) => ask("127.0.0.1", "A.invalid", type)));
  expect(attempts).toEqual([{ protocol: "dns", host: "a.invalid", detail: "A, AAAA", count: 2 }]);
});

test("asking for localhost is a finding only at an outside resolver", () => {
  expect(recorded(({ ask }) => ask("127.0.0.1", "localhost"))).toEqual([]);
  expect(recorded(({ ask }) => ask("192.0.2.53", "localhost"))).toMatchObject([{ address: "192.0.2.53", port: 53 }]);
});

test("a connection is named by its greeting, or else by the look-up before it", () => {
  const attempts = recorded(({ connect }) => {
    connect("198.51.100.129", 22, {});
    connect("192.0.2.1", 443, { detail: "tls", target: "sni.invalid" });
  });
  expect(attempts).toEqual([
    { protocol: "tcp", host: "named.invalid", port: 22, count: 1 },
    { protocol: "tcp", host: "sni.invalid", address: "192.0.2.1", port: 443, detail: "tls", count: 1 },
  ]);
});

test("on loopback, only a request for a proxy to go elsewhere is a finding", () => {
  const on8080 = (greeting) => recorded(({ connect }) => connect("127.0.0.1", 8080, greeting));
  expect(on8080({ detail: "http", target: "localhost" })).toEqual([]);
  expect(on8080({ detail: "proxy", target: "far.invalid", port: 443 })).toMatchObject([
    { host: "far.invalid", port: 443 },
  ]);
});
