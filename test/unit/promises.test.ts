import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { renderHtml } from "../../src/host/audit/report/html.ts";
import { renderJunit } from "../../src/host/audit/report/junit.ts";
import * as library from "../../src/host/index.ts";
import { readComposeFile } from "../../src/host/lab/compose/compose-file.ts";
import { readBuildRecord } from "../../src/host/provision/images/record.ts";
import { installedLabFile } from "../../src/host/provision/lab-file/installed.ts";
import { readHomeLock } from "../../src/host/provision/lock/home-models.ts";
import { formatLock, requireFreshLock } from "../../src/host/provision/lock/lock-file.ts";
import { auditOf } from "../../src/host/transfer/bundle/audited.ts";
import { versionOf } from "../../src/host/transfer/bundle/manifest.ts";
import { changedSince, readBase } from "../../src/host/transfer/bundle/since.ts";
import { trustedKeys } from "../../src/host/transfer/install/admit.ts";
import { readInstalled } from "../../src/host/transfer/install/versions.ts";
import { loadTask } from "../../src/shared/task/load.ts";
import { takeSnapshot } from "../../src/shared/task/snapshot.ts";
import { folderWith } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { commandsOf, exportsOf, fieldsOf, withdrawn } from "../support/promises/interface.ts";
import { RELEASES } from "../support/promises/releases.ts";

// The JSON of each command, a solve record and the layout of a home need an engine: see test/lab/tour.test.ts.

test("the first release is kept", () => {
  expect(RELEASES.map(({ commit }) => commit)).toContain("3c9e2ad");
});

describe.each(RELEASES)("programs written against $commit", ({ read }) => {
  const released = read("interface.json");

  test("find each command, argument, flag, choice and default", async () => {
    expect(withdrawn(released.commands, await commandsOf(asset("bin/airlab.js")))).toEqual([]);
  });

  test("find each export", () => {
    const types = exportsOf(readFileSync(asset("src/host/index.ts"), "utf8")).filter((name) =>
      name.startsWith("type "),
    );
    expect(withdrawn(released.exports, [...Object.keys(library), ...types])).toEqual([]);
    const entries = Object.keys(JSON.parse(readFileSync(asset("package.json"), "utf8")).exports);
    expect(withdrawn(released.entries, entries)).toEqual([]);
    expect(library.Exit).toMatchObject({ yes: 0, no: 1, badInput: 2, couldNotRun: 3 });
  });
});

describe.each(RELEASES)("what $commit stored", ({ at, read }) => {
  const [builder, workstation] = ["builder", "workstation"].map((name) => testJob(at(name)).home);
  const only = (...path) => readdirSync(at(...path))[0];
  const version = ["workstation/installed/versions", only("workstation/installed/versions")];

  test.each([
    ["the default lab", [...version, "lab"]],
    ["a lab with every key", ["full-lab"]],
  ])("%s opens, and its lock is fresh and loses nothing", async (_, folder) => {
    const lock = await requireFreshLock(await library.openLab(at(...folder, "lab.yaml")));
    expect(formatLock(lock)).toBe(readFileSync(at(...folder, "lab.lock.json"), "utf8"));
  });

  test("compose.yaml opens", async () => {
    const { file, services } = await readComposeFile(await library.openLab(at(...version, "lab/lab.yaml")));
    expect([file, Object.keys(services)]).toEqual([
      at(...version, "lab/compose.yaml"),
      ["sentinel", "ollama", "workbench"],
    ]);
  });

  test("a task with every key means the same", async () => {
    const { task, files } = takeSnapshot(await loadTask(at("task")));
    expect(task).toMatchObject({
      ...{ top: "tb", design: ["dut.sv"], testbench: ["tb.sv"], assertions: ["sva.sv"], edit: ["sva.sv"] },
      ...{ include: ["inc"], data: ["vectors"], defines: ["CYCLES=3"], plusargs: ["+mode=short"], libraries: [] },
      ...{ goal: "The assertions catch a wrong count.", pass: "ALL DONE", fail: "MISMATCH", warnings: "fail" },
      ...{ finish: { file: "tb.sv", line: 12 }, mutation: 0.5, simulators: ["verilator"], seeds: [7] },
      ...{ timeout: 60, memory: 2, powerup: "zero", optimize: false },
    });
    expect([...files.keys()].sort()).toEqual(["dut.sv", "inc/step.svh", "sva.sv", "tb.sv", "vectors/wanted.hex"]);
  });

  test("a bundle's manifest opens whole, keeps its version, and serves as the base of an update", async () => {
    const manifest = await readBase(at(...version, "manifest.json"));
    expect(manifest).toEqual(read(...version, "manifest.json"));
    expect(versionOf(manifest)).toBe(version[1]);
    const configs = Object.values(manifest.build.images).map(({ digest }) => digest);
    expect(changedSince(manifest, manifest)).toEqual(new Set(configs));
  });

  test("a build and its audit report are found, and the report still vouches for a bundle", async () => {
    const stored = read("builder/builds", only("builder/builds"));
    const report = read("builder/reports", only("builder/reports"), "report.json");
    expect(await readBuildRecord(builder, stored.key)).toEqual(stored);
    expect((await auditOf(builder, stored, report.config)).audit).toBe("air-gapped");
    for (const { title } of report.exercised.slice(0, 2))
      for (const render of [renderHtml, renderJunit]) expect(render(report)).toContain(title);
  });

  test("a home's models, installed version and trusted key are found", async () => {
    expect(await readHomeLock(at("builder/models.lock.json"))).toEqual(read("builder/models.lock.json").models);
    expect((await readInstalled(workstation)).current).toMatchObject({
      id: version[1],
      record: read(...version, "installed.json"),
    });
    expect(await installedLabFile(workstation)).toBe(at(...version, "lab/lab.yaml"));
    const [type, base64] = readFileSync(at("workstation/installed/trusted.pub"), "utf8").trim().split(" ");
    expect(await trustedKeys(testJob(workstation.root), folderWith())).toEqual([{ type, base64 }]);
  });
});

describe("a broken promise is found", () => {
  const released = fieldsOf({ verdict: "pass", attempts: [{ port: 80 }] });

  test.each([
    ["a field that is gone", { attempts: [{ port: 80 }] }, ["verdict: string"]],
    ["a field of another type", { verdict: "pass", attempts: [{ port: "80" }] }, ["attempts[].port: number"]],
    ["but not a new field", { verdict: "pass", attempts: [{ port: 80, more: 1 }], more: 1 }, []],
  ])("%s", (_, today, expected) => {
    expect(withdrawn(released, fieldsOf(today))).toEqual(expected);
  });

  test("a flag that is gone, or that now needs a value", async () => {
    const help = "Usage: airlab [options]\n\nOptions:\n  --json <file>  print\n  -h, --help     help\n";
    const bin = `${folderWith({ "a.js": `process.stdout.write(${JSON.stringify(help)})` })}/a.js`;
    const promised = ["airlab --json", "airlab --lab <file>", "airlab -h, --help"];
    expect(withdrawn(promised, await commandsOf(bin))).toEqual(["airlab --json", "airlab --lab <file>"]);
  });
});
