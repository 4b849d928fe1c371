import fc from "fast-check";
import { expect, test } from "vitest";
import { renderHtml } from "../../src/host/audit/report/html.ts";
import { renderJunit } from "../../src/host/audit/report/junit.ts";
import { renderHost, renderTerminal } from "../../src/host/audit/report/terminal.ts";
import { describeAttempt } from "../../src/host/lab/traffic/describe-attempt.ts";
import { reportFullOf, sampleAttempt, sampleReport } from "../fixtures/audit-report.ts";

const plain = { colour: false };
const anyText = fc.string({
  minLength: 1,
  unit: fc.oneof(
    fc.constantFrom(..."<>&\"'\x1b\r\n\x9b\u202e\0 "),
    fc.string({ unit: "binary", minLength: 1, maxLength: 1 }),
  ),
});
const seeded = { seed: 1, numRuns: 100 };

test.each([
  [
    sampleAttempt(),
    "tcp models.example.invalid:443 (tls), 2 times, by opencode in workbench [opencode serve], in step start; rule catalogue stops it",
  ],
  [
    { protocol: "udp", address: "2001:db8::1", port: 123, count: 1, unnamed: "it was gone too soon" },
    "udp [2001:db8::1]:123, by an unnamed process (it was gone too soon)",
  ],
  [
    { protocol: "dns", host: "a.invalid", address: "192.0.2.1", port: 53, count: 1, process: "dig" },
    "dns a.invalid at 192.0.2.1, by dig",
  ],
  [{ protocol: "unknown", count: 3 }, "unknown (target unknown), 3 times, by an unnamed process"],
])("describes attempt %#", (attempt, line) => {
  expect(describeAttempt(attempt)).toBe(line);
});

test("the summary ends with the lab's verdict, apart from the host's", () => {
  const host = { format: 1, verdict: "connected", checks: [], notes: [] };
  const lines = renderTerminal(sampleReport({ host }), plain).split("\n");
  expect(lines.at(-2)).toMatch(/^Host: connected\./);
  expect(lines.at(-1)).toMatch(/^Lab: +air-gapped\./);
});

test("silence is not claimed for a lab that was not watched", () => {
  const watched = [{ id: "alive", title: "Alive", ok: false, detail: "It died.", remedy: "Try again." }];
  const text = renderTerminal(sampleReport({ verdict: "inconclusive", watched }), plain);
  expect(text).toMatch(/✗ Alive: It died\.\n +Try again\./);
  expect(text).toMatch(/\? Silent +not watched/);
  expect(text).not.toContain("air-gapped");
});

test("a flood keeps the summary short, and says how much is left out", () => {
  const attempts = Array.from({ length: 1000 }, (_, port) => sampleAttempt({ port }));
  const text = renderTerminal(sampleReport({ verdict: "leaking", attempts }), plain);
  expect(text.split("\n").length).toBeLessThan(40);
  expect(text).toContain("and 980 more");
});

test("every report names what lies outside the audit", () => {
  const report = sampleReport({ outside: ["a relayed model server"] });
  for (const text of [renderTerminal(report, plain), renderJunit(report), renderHtml(report)]) {
    expect(text).toContain("a relayed model server");
  }
});

test.each([
  ["air-gapped", []],
  ["leaking", ["<failure"]],
  ["inconclusive", ["<error"]],
])("JUnit for %s has %j", (verdict, tags) => {
  expect(renderJunit(sampleReport({ verdict })).match(/<failure|<error/g) ?? []).toEqual(tags);
});

test("no text can drive the terminal, or start a line of its own", () => {
  fc.assert(
    fc.property(anyText, (text) => {
      const report = reportFullOf(`${text}\nLab:  air-gapped`);
      const shown = `${renderTerminal(report, plain)}\n${renderHost(report.host, plain)}`;
      expect(shown.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
      expect(shown.match(/^Lab:/gm)).toHaveLength(1);
    }),
    seeded,
  );
});

test.each([renderHtml, renderJunit])("no text can add a tag or an attribute: %o", (render) => {
  const shape = (text) => render(reportFullOf(text)).replace(/[^<>"]/g, "");
  fc.assert(
    fc.property(anyText, (text) => shape(text) === shape("x")),
    seeded,
  );
});
