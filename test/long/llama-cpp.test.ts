import { execFile, spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { PROBE_ANSWER } from "../../src/shared/model/probe-model.ts";
import { airlab, until } from "../support/cli.ts";
import { COUNTER, REPAIR, REPAIRED } from "../support/counter-task.ts";
import { folderWith, labFolder, read } from "../support/folders.ts";
import { ggufFile } from "../support/model-lab.ts";
import { recordOf, solve } from "../support/solve.ts";
import { condaTools } from "../support/tools.ts";

const run = promisify(execFile);
let bin = "";
const program = (name) => join(bin, name);
beforeAll(async () => {
  bin = await condaTools("llama.cpp=*=cpu*");
}, 600_000);

/** A llama.cpp server on loopback, with a model whose one answer is `says`. */
async function serverOf(says, ...flags) {
  const args = ["-m", await ggufFile({ says }), "--alias", "tiny", "--host", "127.0.0.1", "--port", "0", "-t", "1"];
  const child = spawn(program("llama-server"), [...args, "--offline", "-np", "1", "--temp", "0", ...flags]);
  onTestFinished(() => void child.kill("SIGKILL"));
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log += chunk));
  const address = () => /listening on (http:\S+:\d+)/.exec(log)?.[1];
  await until(() => address() || child.exitCode !== null);
  expect(address(), log).toBeTruthy();
  return { url: `${address()}/v1` };
}

const CALL = `<tool_call>${JSON.stringify({ name: "Edit", arguments: REPAIR })}</tool_call>`;

test.each(["--jinja", "--no-jinja"])("a call in words repairs a task through the relay, with %s", async (flag) => {
  const task = folderWith(COUNTER);
  const { json } = await solve(await serverOf(CALL, "-c", "16384", flag), task, "--max-rounds", "1");
  expect([json.verdict, read(task, "counter.sv")]).toEqual(["pass", REPAIRED]);
  const kinds = recordOf(json).attempts[0].rounds[0].turn.repairs.map(({ kind }) => kind);
  expect([kinds.includes("text-call"), kinds.includes("tools-in-prompt")]).toEqual([true, flag === "--no-jinja"]);
});

test("a context too short for tools is left for the mode with none", async () => {
  const fix = "<<<<<<< SEARCH\n4'd10\n=======\n4'd9\n>>>>>>> REPLACE";
  const { json } = await solve(await serverOf(fix, "-c", "4096", "--no-jinja"), folderWith(COUNTER));
  expect(json.verdict).toBe("pass");
  expect(recordOf(json).attempts[0].rounds.map(({ mode }) => mode)).toEqual(["tools", "text"]);
});

test("shards that llama.cpp cut are joined into a model that Ollama runs", async () => {
  const whole = await ggufFile({ context: 2048 });
  const flags = ["--split-max-tensors", "4", "--no-tensor-first-split"];
  await run(program("llama-gguf-split"), [...flags, whole, join(dirname(whole), "cut")]);
  rmSync(whole);
  const cwd = labFolder();
  const added = await airlab(["model", "add", dirname(whole)], { cwd });
  expect(added.exitCode, added.stderr).toBe(0);
  const { json } = await airlab(["model", "check", "cut", "--quick", "--json"], { cwd });
  expect(json.checks.find(({ id }) => id === "tools").detail).toContain(PROBE_ANSWER);
});
