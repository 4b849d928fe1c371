import { Duplex } from "node:stream";
import { connect } from "node:tls";
import dnsPacket from "dns-packet";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseQuery, Resolver } from "../../src/sentinel/dns.ts";
import { Frames, frame } from "../../src/sentinel/frames.ts";
import { isComplete, parseGreeting } from "../../src/sentinel/greeting.ts";
import { socketsAt } from "../../src/sentinel/owners.ts";
import { parsePacket } from "../../src/sentinel/packet.ts";

fc.configureGlobal({ seed: 1, numRuns: 300 });
const bytes = fc.uint8Array({ maxLength: 200, size: "max" }).map((array) => Buffer.from(array));
const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");
/** A real message with a few bytes changed and, at times, its end cut off. */
const damaged = (message) =>
  fc
    .tuple(fc.array(fc.tuple(fc.nat(message.length - 1), fc.nat(255)), { maxLength: 4 }), fc.nat(message.length * 3))
    .map(([edits, end]) => Object.assign(Buffer.from(message), Object.fromEntries(edits)).subarray(0, end));
const query = (name, more = {}) =>
  dnsPacket.encode({ type: "query", id: 7, questions: [{ type: "A", name }], ...more });

describe("packets", () => {
  const udp4 = hex("4500001d 00000000 4011 0000 7f000001 c0000207 c350007b 00090000 78");
  const ping6 = hex(
    `60000000 0010 00 40 ${"00".repeat(15)}01 20010db8${"00".repeat(11)}09 3a00000000000000 80000000 002a0001`,
  );

  test("reads the target, and the port that leads to the sender", () => {
    expect(parsePacket(udp4)).toEqual({
      protocol: "udp",
      address: "192.0.2.7",
      port: 123,
      sourcePort: 50000,
      payload: Buffer.from("x"),
    });
    expect(parsePacket(ping6)).toEqual({ protocol: "icmp", address: "2001:db8::9", sourcePort: 42 });
  });

  test("any bytes are some packet", () => {
    fc.assert(
      fc.property(fc.oneof(bytes, damaged(udp4), damaged(ping6)), (input) => parsePacket(input).protocol !== ""),
    );
  });

  test("frames come out whole, however the stream is cut", () => {
    fc.assert(
      fc.property(fc.array(bytes), fc.integer({ min: 1, max: 300 }), (messages, size) => {
        const [stream, frames, found] = [Buffer.concat(messages.map(frame)), new Frames(), []];
        for (let at = 0; at < stream.length; at += size) found.push(...frames.push(stream.subarray(at, at + size)));
        expect(found.map((message) => message.toString("hex"))).toEqual(
          messages.map((message) => message.toString("hex")),
        );
      }),
    );
  });

  test("a socket is found by its local port, unless it is closed", () => {
    const row = (local, remote, inode) =>
      `   1: 0100007F:${local} 070200C0:${remote} 01 00000000:00000000 00:00000000 00000000  1000        0 ${inode} 1\n`;
    expect(socketsAt(row("C350", "01BB", 77) + row("01BB", "C350", 88) + row("C350", "0050", 0), 50000)).toEqual([
      "77",
    ]);
  });
});

describe("DNS", () => {
  test.each(["localhost", "LocalHost", "airlab", "1.0.0.127.in-addr.arpa"])("%s is the lab's own", (name) => {
    expect(parseQuery(query(name)).own).toBe(true);
  });

  test.each([
    ["a name under localhost", query("secret.localhost")],
    ["a name that starts alike", query("localhost.invalid")],
    ["bytes after the query", Buffer.concat([query("localhost"), Buffer.from("secret")])],
    ["a second question", query("", { questions: ["localhost", "a.invalid"].map((name) => ({ type: "A", name })) })],
    ["an added record", query("localhost", { additionals: [{ type: "TXT", name: "localhost", data: "secret" }] })],
    ["a name that points at itself", hex("0007 0000 0001 0000 0000 0000 c00c 0001 0001")],
    ["nothing", Buffer.alloc(0)],
  ])("%s is not", (_, message) => {
    expect(parseQuery(message).own).toBe(false);
  });

  test("damage never crashes it, and never turns an outside name into the lab's own", () => {
    const resolver = new Resolver();
    fc.assert(
      fc.property(fc.oneof(bytes, damaged(query("some.name.invalid"))), (input) => {
        resolver.answer(input);
        return !parseQuery(input).own;
      }),
    );
  });

  test("the address in an answer leads back to the name, also after the pool has run out", () => {
    const resolver = new Resolver();
    for (let index = 0; index < 300; index++) {
      const { id, answers } = dnsPacket.decode(resolver.answer(query(`n${index}.invalid`)));
      expect([id, resolver.nameOf(answers[0].data)]).toEqual([7, `n${index}.invalid`]);
    }
    expect(resolver.nameOf("198.51.100.1")).toBeUndefined();
  });
});

describe("greetings", async () => {
  const hello = await new Promise((write) => {
    connect({ socket: new Duplex({ read() {}, write }), servername: "tls.invalid" });
  });
  const samples = [
    [hello, { detail: "tls", target: "tls.invalid" }],
    ["GET /?key=secret HTTP/1.1\r\nhOsT:  web.invalid:81\r\n\r\n", { detail: "http", target: "web.invalid" }],
    ["CONNECT [2001:db8::1]:22 HTTP/1.1\r\n\r\n", { detail: "proxy", target: "2001:db8::1", port: 22 }],
    ["GET http://ann:secret@web.invalid/x HTTP/1.0\n\n", { detail: "proxy", target: "web.invalid", port: 80 }],
    [hex("050100 05010003 03612e62 01bb"), { detail: "proxy", target: "a.b", port: 443 }],
    [hex("050100 05010001 c0000201 0050"), { detail: "proxy", target: "192.0.2.1", port: 80 }],
    [hex("0401 0050 00000001 00 612e6200"), { detail: "proxy", target: "a.b", port: 80 }],
    ["SSH-2.0-OpenSSH\r\n", { detail: "ssh" }],
    ["hello\n", {}],
  ].map(([message, expected]) => [Buffer.from(message), expected]);

  test.each(samples)("reads greeting %#", async (message, expected) => {
    expect(isComplete(message)).toBe(true);
    expect(await parseGreeting(message)).toEqual(expected);
  });

  test("waits for the rest of a hello or of the headers", () => {
    for (const [message] of samples.slice(0, 3)) {
      for (let end = 1; end < message.length; end++) expect(isComplete(message.subarray(0, end))).toBe(false);
    }
  });

  test("damage never crashes or stalls it", async () => {
    const inputs = fc.oneof(
      bytes,
      { arbitrary: damaged(hello), weight: 10 },
      ...samples.map(([message]) => damaged(message)),
    );
    await fc.assert(
      fc.asyncProperty(inputs, async (input) => {
        isComplete(input);
        expect(((await parseGreeting(input)).target ?? "").length).toBeLessThanOrEqual(input.length * 3);
      }),
      { numRuns: 2000 },
    );
  });
});
