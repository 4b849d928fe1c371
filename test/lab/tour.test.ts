import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { STEPS } from "../../src/shared/workload/catalogue.ts";
import { REPAIRED } from "../support/counter-task.ts";
import { fieldsOf, withdrawn } from "../support/promises/interface.ts";
import { RELEASES } from "../support/promises/releases.ts";
import { layoutOf, promisesOf, tourOf } from "../support/promises/tour.ts";

// One real run of each main path. Each step needs those before it, so this file runs whole.
const root = realpathSync(mkdtempSync(join(tmpdir(), "airlab-tour-")));
const { steps, stop } = tourOf(root, asset("bin/airlab.js"));
afterAll(async () => {
  await stop();
  rmSync(root, { recursive: true, force: true });
});

function expectFullAudit({ verdict, attempts, exercised, context }) {
  expect({ attempts, failed: exercised.filter(({ ok }) => !ok) }).toEqual({ attempts: [], failed: [] });
  expect(exercised.map(({ id }) => id)).toEqual([
    ...Object.keys(STEPS).filter((id) => id !== "soak"),
    "settings",
    "shutdown",
  ]);
  expect([verdict, context.tokens]).toEqual(["air-gapped", 32768]);
}

/** What a step must have done, beyond having the released fields, verdict and exit code. */
const RESULTS = {
  setup: expectFullAudit,
  "audit of a leak": ({ attempts }) =>
    expect(attempts).toMatchObject([
      { host: "tour.invalid", process: "getent" },
      { address: "203.0.113.1", port: 80 },
    ]),
  approve: (result) => expect(result).toEqual({ approved: true, changes: [] }),
  journal({ ok, entries }) {
    const kinds = new Set(entries.map(({ kind }) => kind));
    expect([ok, [...kinds].filter((kind) => kind !== "repeat").sort()]).toEqual([
      true,
      ["attempt", "audit", "start", "stop"],
    ]);
  },
  solve: () => expect(readFileSync(join(root, "counter/counter.sv"), "utf8")).toBe(REPAIRED),
  "check --emit": ({ emitted }) => expect(readdirSync(emitted)).toContain("run.sh"),
  lookup: ({ hits }) => expect(hits).toMatchObject([{ file: join(root, "specs/仕様 1.md"), line: 1 }]),
  "lookup of what was installed": ({ hits }) => expect(readFileSync(hits[0].file, "utf8")).toContain("wombat"),
  bundle: (made) => expect(made).toMatchObject({ audit: "air-gapped", signed: true }),
  verify: (found) => expect(found).toMatchObject({ ok: true, signature: { state: "trusted" } }),
  uninstall: ({ versions }) =>
    expect([versions.length, readdirSync(join(root, "leaver")).includes("installed")]).toEqual([2, false]),
  install({ audit, isCurrent }) {
    expectFullAudit(audit);
    expect([isCurrent, audit.engine]).toEqual([true, expect.stringContaining("private Podman")]);
  },
};

test.each(Object.keys(steps))("%s gives what each release gave", async (step) => {
  const result = await steps[step]();
  RESULTS[step]?.(result.json);
  const promised = RELEASES.flatMap(({ read }) => read("interface.json").results[step] ?? []);
  expect(withdrawn(promised, promisesOf(step, result)), `${result.stderr}\n${result.stdout}`).toEqual([]);
});

test.each(RELEASES)("the tour has each step of $commit", ({ read }) => {
  expect(withdrawn(Object.keys(read("interface.json").results), Object.keys(steps))).toEqual([]);
});

test.each(RELEASES)("a home has each place that $commit gave it", async ({ read }) => {
  for (const [home, places] of Object.entries(read("interface.json").homes)) {
    expect(withdrawn(places, await layoutOf(join(root, home))), home).toEqual([]);
  }
});

test.each(RELEASES)("a solve record has each field that $commit wrote", ({ at }) => {
  const [released, today] = [at("builder/runs"), join(root, "builder/runs")].map((runs) =>
    JSON.parse(readFileSync(join(runs, readdirSync(runs)[0], "record.json"), "utf8")),
  );
  expect(today.format).toBe(released.format);
  expect(withdrawn(fieldsOf(released), fieldsOf(today))).toEqual([]);
});
