import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { type Round, runRounds } from "../../../shared/solve/rounds.ts";
import type { Edits } from "../../../shared/solve/worker.ts";
import { loadTask } from "../../../shared/task/load.ts";
import { takeSnapshot, withEdits } from "../../../shared/task/snapshot.ts";
import { localAgent } from "../../agent/worker/local-agent.ts";
import { localWorker } from "../../agent/worker/local-worker.ts";
import { WorkingCopy } from "../../agent/worker/working-copy.ts";
import { judge } from "../../judge/judge.ts";
import type { StepCode } from "../bench.ts";
import { call, expect, expectText } from "../expect.ts";

/** The loop of `airlab solve`, with its plugin and MCP server. Here all of it runs in the one lab that is watched. */
export const solve: StepCode = async (bench, signal) => {
  const snapshot = takeSnapshot(await loadTask(await bench.folder("task")));
  const root = join(bench.workspace, "attempt");
  await mkdir(root);
  const copy = new WorkingCopy(root, snapshot);
  const settings = { models: { lab: "scripted", reviewer: "scripted" }, silenceMs: 120_000, onTool() {} };
  const agent = await localAgent((await bench.server(signal)).client(copy.folder), copy.folder, settings, signal);
  const worker = localWorker(
    copy,
    { ...settings, url: bench.model.env.AIRLAB_ENDPOINT ?? "", model: "scripted" },
    agent,
  );

  bench.model.script("When you stop, the judge", [{ text: "It passes." }]);
  bench.model.script("The judge has checked", [
    call("edit", { filePath: "gate.sv", oldString: "a | b", newString: "a ^ b" }),
    call("sim_run_iverilog", {}),
    call("sim_read_waves", { signals: ["a", "b", "y"] }),
  ]);
  bench.model.script("Does this fix", [{ text: "OK" }]);
  const verdictOn = (edits: Edits) => judge(withEdits(snapshot, edits), { signal });
  const rounds: Round[] = [];
  const stopped = await runRounds({
    ...{ snapshot, worker, rounds, signal, maxRounds: 2, review: true, baseline: await verdictOn(new Map()) },
    ...{ mode: "tools", mayFallBack: false, hidden: [], context: 32768 },
    ...{ judge: verdictOn, confirm: verdictOn, say() {}, async save() {} },
  });

  const verdicts = rounds.map(({ result }) => result?.verdict).join(", ");
  expect(stopped === "pass" && verdicts === "fail, pass", `The verdicts were ${verdicts}, not fail and then pass.`);
  const [, simulated, waves] = rounds[1]?.turn.tools ?? [];
  expectText(simulated?.output, "VERDICT pass", "The simulator tool's answer");
  expectText(waves?.output, "a=1 b=1 y=0", "The waveform");
  expectText(rounds[1]?.reviews[0]?.turn.said, "OK", "The review");
  return "A false claim was sent back. The repair, made with the lab's hooks and MCP tools, passed in round two.";
};
