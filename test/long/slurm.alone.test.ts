import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { agentModel } from "../support/agent-model.ts";
import { airlab, startAirlab, until } from "../support/cli.ts";
import { folderWith, read } from "../support/folders.ts";
import { below, essenceOf, slowTask } from "../support/regress.ts";
import { startSlurm } from "../support/slurm.ts";
import { gate, verilogEval } from "../support/suites.ts";

describe.skipIf(process.getuid() !== 0)("on a real Slurm with two nodes (skipped unless root)", () => {
  let slurm: Awaited<ReturnType<typeof startSlurm>>;
  beforeAll(async () => {
    slurm = await startSlurm();
  });
  afterAll(() => slurm?.stop());

  const submit = (cwd, ...args) =>
    startAirlab([...args, "--slurm", "--json"], { cwd, prefix: slurm.prefix, env: slurm.env });
  const TESTS = "tests:\n  one: { seeds: 40 }\n  two: { seeds: [3, 50, 51], defines: TWO }\n";
  const doneIn = (out) => (existsSync(join(out, "runs/t/one")) ? readdirSync(join(out, "runs/t/one")).length : 0);
  const project = (ms) => folderWith(below("t/", slowTask(ms, TESTS)), "airlab 設計 %j ");
  const locally = async (cwd) =>
    (await airlab(["regress", "t", "--coverage", "--out", "local", "--json"], { cwd })).json;

  test("a regression gives what it gives locally, with each node's seal", async () => {
    const cwd = project(100);
    const { json, exitCode, stderr } = await submit(cwd, "regress", "t", "--coverage", "--array", "3", "--out", "farm")
      .done;
    expect(exitCode, stderr).toBe(1);
    expect(essenceOf(json)).toEqual(essenceOf(await locally(cwd)));
    expect(read(cwd, "farm/coverage.info")).toBe(read(cwd, "local/coverage.info"));
    const nodes = json.nodes.filter(({ jobs }) => jobs.length > 0);
    expect(nodes.map(({ node, attempts, lost, errors }) => [node, attempts, lost, errors])).toEqual([
      ["n1", [], 0, []],
      ["n2", [], 0, []],
    ]);
    for (const { seal } of nodes) expect(seal.length > 3 && seal.every(({ ok }) => ok)).toBe(true);
    expect(read(json.groups[0].shortest.log)).toContain("a=5 y=0");
    expect(readdirSync(slurm.disk)).toHaveLength(2);
  });

  test("a node's attempt to reach a network is in the report", async () => {
    const files = slowTask(0);
    files["nap.c"] = '#include <netdb.h>\nvoid nap(void) { gethostbyname("licence.example.invalid"); }\n';
    const { json, stderr } = await submit(folderWith(files), "regress", "--out", "out").done;
    expect(json.nodes[0].attempts, stderr).toContainEqual(expect.objectContaining({ host: "licence.example.invalid" }));
    expect(read(json.files.html)).toContain("licence.example.invalid");
  });

  test("what sbatch refuses is an error with its words", async () => {
    const { exitCode, json } = await submit(project(0), "regress", "--out", "out", "--sbatch=--partition=none").done;
    expect([exitCode, json.error.message]).toEqual([3, expect.stringMatching(/sbatch failed.*invalid partition/is)]);
  });

  test("where no node can start a lab, each is named, and nothing passes", async () => {
    const env = { ...slurm.env, AIRLAB_LOCAL_DISK: "/dev/null/disk" };
    const args = ["regress", "--slurm", "--array", "2", "--out", "out", "--json"];
    const { json, exitCode, stderr } = await airlab(args, { cwd: project(0), prefix: slurm.prefix, env });
    expect([exitCode, json.verdict, new Set(json.runs.map(({ verdict }) => verdict))], stderr).toEqual([
      3,
      "incomplete",
      new Set(["not-run"]),
    ]);
    expect(json.nodes.map(({ node, labs, errors }) => [node, labs, /ENOTDIR/.test(errors)])).toEqual([
      ["n1", 0, true],
      ["n2", 0, true],
    ]);
  });

  test.each(["SIGINT", "SIGKILL"])("after %s no job is left, and the same command goes on", async (signal) => {
    const cwd = project(700);
    const args = ["regress", "t", "--coverage", "--array", "4", "--out", "farm"];
    const first = submit(cwd, ...args);
    await until(() => doneIn(join(cwd, "farm")) >= 4 || first.child.exitCode !== null);
    first.child.kill(signal);
    const cut = await first.done;
    if (signal === "SIGINT") {
      expect([cut.exitCode, cut.json.verdict], cut.stderr).toEqual([130, expect.stringMatching(/fail|incomplete/)]);
      expect(await slurm.ask("squeue", "--noheader", "--states=PENDING,RUNNING")).toBe("");
    }
    const { json, stderr } = await submit(cwd, ...args).done;
    expect(stderr).toMatch(/\d+ of 43 runs are done already/);
    expect(essenceOf(json)).toEqual(essenceOf(await locally(cwd)));
    expect(await slurm.ask("squeue", "--noheader", "--states=PENDING,RUNNING")).toBe("");
  });

  test("an evaluation is shared among the nodes, and merged", async () => {
    const suite = folderWith({ ...verilogEval("Prob001_and", "&"), ...verilogEval("Prob002_or", "|") });
    const model = await agentModel(() => ({ text: `\`\`\`verilog\n${gate("TopModule", "a & b")}\`\`\`` }));
    const endpoint = await slurm.forward(model.url);
    const args = ["eval", suite, "--endpoint", endpoint, "--mode", "text", "--max-rounds", "1", "--out", "out"];
    const { json, exitCode, stderr } = await submit(folderWith(), ...args).done;
    expect(exitCode, stderr).toBe(0);
    expect(json.models[0].results.map(({ samples }) => samples.map(({ solved }) => solved))).toEqual([[true], [false]]);
    expect(json.nodes.map(({ node, attempts, lost }) => [node, attempts, lost])).toEqual([
      ["n1", [], 0],
      ["n2", [], 0],
    ]);
    expect(existsSync(json.models[0].results[0].samples[0].record)).toBe(true);
  });

  test("the runs of a node that is killed are made on the other", async () => {
    const cwd = project(700);
    const running = submit(cwd, "regress", "t", "--coverage", "--array", "2", "--out", "farm");
    await until(() => doneIn(join(cwd, "farm")) >= 12 || running.child.exitCode !== null);
    await slurm.kill("n2");
    const { json, stderr } = await running.done;
    expect(stderr).toContain("for what is still not done");
    expect(essenceOf(json)).toEqual(essenceOf(await locally(cwd)));
    expect(json.nodes.find(({ node }) => node === "n2")).toMatchObject({ labs: 1, lost: 1 });
    expect(json.runs.filter(({ node }) => node === "n2").length).toBeGreaterThan(0);
    expect(read(json.files.html)).toContain("could not be watched to the end");
  });
});
