import { expect, test } from "vitest";
import { call } from "../../src/workbench/workload/expect.ts";
import { agentModel, NEVER } from "../support/agent-model.ts";
import { airlab, startAirlab, until } from "../support/cli.ts";
import { COUNTER, REPAIR, REPAIRED } from "../support/counter-task.ts";
import { filesIn, folderWith, read } from "../support/folders.ts";
import { counter } from "../support/sim-cases.ts";
import { argsFor, recordOf, solve } from "../support/solve.ts";

// Each of these starts a lab and an OpenCode for every attempt, and then waits for it to be stopped.
test("a model that loops is stopped, and several tasks end with a table", async () => {
  const cwd = folderWith({
    ...Object.fromEntries(
      Object.entries(COUNTER).flatMap(([name, text]) => ["bad", "good"].map((dir) => [`${dir}/${name}`, text])),
    ),
    "good/counter.sv": REPAIRED,
  });
  const model = await agentModel(() => call("read", { filePath: "counter.sv" }));
  const { stdout, exitCode } = await airlab(argsFor(model, "bad", "good", "--max-rounds", "2"), { cwd });
  expect(stdout).toMatch(/\nfail +rounds +2 .* bad\npass +pass +0 .* good\n1 of 2 tasks pass\n$/);
  expect(exitCode).toBe(1);
  expect(model.requests.at(-1).prompt).toContain("you repeated calls");
  expect(model.requests.length).toBeLessThan(20);
});

test("a testbench that checks nothing is not given to the model", async () => {
  const model = await agentModel(() => {});
  const { json, exitCode } = await solve(model, folderWith(counter({ check: "" })));
  expect([json.verdict, json.stopped, json.rounds, exitCode]).toEqual(["weak", "unsupported", 0, 3]);
});

test("a dead model server is an error, and so is one that says nothing", async () => {
  const [dead, mute] = [await agentModel(() => {}), await agentModel(() => NEVER)];
  dead.close();
  const task = folderWith(COUNTER);
  const ran = await Promise.all([solve(dead, task, "--model", "any"), solve(mute, task, "--silence", "3s")]);
  expect(ran.map(({ exitCode, json }) => [exitCode, json.stopped, json.error.message])).toEqual([
    [3, "error", expect.stringMatching(/model server .* gave no answer/)],
    [3, "error", "The model server sent nothing for 3 s."],
  ]);
});

test("of three attempts at once, the first pass wins and the others are stopped", async () => {
  const task = folderWith(COUNTER);
  let started = 0;
  const model = await agentModel(({ step }) => {
    if (step > 0) return undefined;
    return ++started === 3 ? call("edit", REPAIR) : NEVER;
  });
  const { json, exitCode } = await solve(model, task, "--best-of", "3");
  expect([json.verdict, json.rounds, exitCode, read(task, "counter.sv")]).toEqual(["pass", 1, 0, REPAIRED]);
  const stops = recordOf(json).attempts.map(({ stopped }) => stopped);
  expect(stops.sort()).toEqual(["beaten", "beaten", "pass"]);
});

test("Ctrl-C in the middle of a round keeps its work as a patch", async () => {
  const task = folderWith(COUNTER);
  const model = await agentModel(({ step }) => (step === 0 ? call("edit", REPAIR) : NEVER));
  const { child, done } = startAirlab(argsFor(model, task, "--json"));
  await until(() => model.requests.length === 2 || child.exitCode !== null);
  child.kill("SIGINT");
  const { json, exitCode } = await done;
  expect([json.stopped, exitCode, filesIn(task)]).toEqual(["interrupted", 130, COUNTER]);
  expect(read(json.tasks[0].unjudged[0])).toContain("+      if (count == 4'd9)");
});
