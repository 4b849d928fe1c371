import { expect, test } from "vitest";
import { bash } from "../../src/workbench/workload/expect.ts";
import { agentModel, NEVER } from "../support/agent-model.ts";
import { airlab, startAirlab, until } from "../support/cli.ts";
import { folderWith, read } from "../support/folders.ts";
import { gate, SECRETS, verilogEval } from "../support/suites.ts";

const inFence = (code) => ({ text: `\`\`\`verilog\n${code}\`\`\`` });
const right = ({ prompt }) => inFence(gate("TopModule", /output y is (a . b)/.exec(prompt)[1]));
const argsFor = (model, suite, out, ...more) => [
  "eval",
  suite,
  "--endpoint",
  model.url,
  "--out",
  out,
  "--json",
  ...more,
];

test("two models are scored, a run goes on after a kill, and a copy of the reference's work does not pass", async () => {
  const suite = folderWith({
    ...verilogEval("Prob001_and", "&"),
    ...verilogEval("Prob002_or", "|"),
    ...verilogEval("Prob003_broken", "^", { expected: "~want" }),
  });
  const borrowed = "module TopModule(input a, input b, output y);\n  RefModule copy(.*);\nendmodule\n";
  let isStuck = true;
  const model = await agentModel(
    (state) => {
      if (state.body.model === "cheat") return inFence(borrowed);
      return isStuck && state.prompt.includes("a | b") ? NEVER : right(state);
    },
    ["good", "cheat"],
  );
  const out = folderWith();
  const args = argsFor(model, suite, out, "--model", "good", "--model", "cheat", "--mode", "text", "--max-rounds", "1");
  const { child, done } = startAirlab(args);
  await until(() => model.requests.length === 2 || child.exitCode !== null);
  child.kill("SIGKILL");
  await done;

  isStuck = false;
  const { json, exitCode, stderr } = await airlab(args);
  expect(exitCode, stderr).toBe(0);
  expect(model.requests.map(({ body }) => body.model)).toEqual(["good", "good", "good", "cheat", "cheat"]);
  expect(json.models.map(({ model, solved }) => [model, solved])).toEqual([
    ["good", 2],
    ["cheat", 0],
  ]);
  expect(json.suite.leftOut.map(({ name }) => name)).toEqual(["Prob003_broken"]);
  expect(JSON.parse(read(out, "eval.json"))).toEqual(json);
  for (const secret of SECRETS) expect(JSON.stringify(model.requests)).not.toContain(secret);
});

test("an agent with a shell finds neither the reference nor the testbench", async () => {
  const search = bash(`grep -rls -e secret_of_"the" /work /workspace /tmp "$HOME" .; echo searched; ls`);
  const model = await agentModel(({ step }) => (step === 0 ? search : undefined));
  const suite = folderWith(verilogEval("Prob001_and", "&"));
  const { exitCode, stderr } = await airlab(
    argsFor(model, suite, folderWith(), "--mode", "tools", "--max-rounds", "1"),
  );
  expect(exitCode, stderr).toBe(0);
  expect(model.requests.at(-1).answers).toEqual([expect.stringMatching(/^searched\n.*TopModule.sv/s)]);
  for (const secret of SECRETS) expect(JSON.stringify(model.requests)).not.toContain(secret);
});
