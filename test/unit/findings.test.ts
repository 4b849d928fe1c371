import { expect, test } from "vitest";
import { findingsOf } from "../../src/host/audit/findings.ts";
import leak from "../fixtures/evidence/leak.json" with { type: "json" };
import quiet from "../fixtures/evidence/quiet.json" with { type: "json" };

// Each fixture is what collectEvidence returned on the private Podman: for `verilator --version`, and for `getent`.

/** The verdict on a record once it has been changed, and the checks that then fail. */
function verdictAfter(change, recorded = quiet) {
  const seen = structuredClone(recorded);
  change(seen);
  const { verdict, sealed, watched, exercised } = findingsOf(seen, [], []);
  return [verdict, ...[...sealed, ...watched, ...exercised].flatMap(({ ok, id }) => (ok ? [] : id))];
}

test("the quiet run is air-gapped, though the sentinel saw its canaries", () => {
  expect(quiet.snapshot.attempts.length).toBeGreaterThan(0);
  expect(verdictAfter(() => {})).toEqual(["air-gapped"]);
});

test("the leak is named with its step, and with the rule that was dropped where two fit", () => {
  const rules = ["kept", "dropped"].map((id) => ({ id, causes: [{ host: "^recorded" }] }));
  expect(findingsOf(leak, rules, ["dropped"])).toMatchObject({
    verdict: "leaking",
    attempts: [{ host: "recorded.invalid", process: "getent", step: "exec", rule: "dropped" }],
  });
});

const GAPS = [
  ["no seal was read", (seen) => (seen.sealed = []), []],
  ["no step ran", (seen) => (seen.steps = []), []],
  ["the sentinel did not answer", (seen) => (seen.snapshot = undefined), ["sentinel-alive"]],
  ["the sentinel had a fault", (seen) => seen.snapshot.faults.push("The tap ended."), ["sentinel-alive"]],
  ...quiet.steps.map(({ id }, at) => [`${id} failed`, (seen) => (seen.steps[at].ok = false), [id]]),
];

test.each(GAPS)("a quiet run is inconclusive if %s", (_, change, failed) => {
  expect(verdictAfter(change)).toEqual(["inconclusive", ...failed]);
});

test("a leak stays a leak when the rest of the evidence has gaps", () => {
  const gaps = (seen) => Object.assign(seen, { sealed: [], steps: [] }).snapshot.faults.push("The tap ended.");
  expect(verdictAfter(gaps, leak)).toEqual(["leaking", "sentinel-alive"]);
});

test.each(quiet.sealed.map(({ id }, at) => [id, at]))("a quiet run is leaking if %s fails", (id, at) => {
  expect(verdictAfter((seen) => (seen.sealed[at].ok = false))).toEqual(["leaking", id]);
});

test("each canary counts: unseen it leaves a doubt, and seen twice it is a leak", () => {
  for (const at of quiet.snapshot.attempts.keys()) {
    const unseen = verdictAfter((seen) => seen.snapshot.attempts.splice(at, 1));
    expect(unseen).toEqual(["inconclusive", expect.stringMatching(/^canaries-/)]);
    const twice = verdictAfter(({ snapshot: { attempts } }) => {
      attempts[at].count++;
      attempts[at].bursts[0][1]++;
    });
    expect(twice).toEqual(["leaking"]);
  }
});

test.each(["counted", "unrouted"])("one packet that only the kernel has %s is a leak", (counter) => {
  expect(verdictAfter((seen) => seen.snapshot[counter]++)).toEqual(["leaking", "kernel-counters"]);
});
