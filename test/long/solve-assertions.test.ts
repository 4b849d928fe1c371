import { expect, test } from "vitest";
import { call } from "../../src/workbench/workload/expect.ts";
import { agentModel } from "../support/agent-model.ts";
import { aluTask } from "../support/coverage-task.ts";
import { folderWith, read } from "../support/folders.ts";
import { recordOf, solve } from "../support/solve.ts";

// Each mutant of each round is a compile.
test("a vacuous assertion is sent back with the reason, and made real", async () => {
  const task = folderWith({
    "task.yaml": "top: tb\ndesign: flop.sv\ntestbench: tb.sv\nassertions: sva.sv\nedit: sva.sv\n",
    "flop.sv": "module flop(input clk, d, output logic q);\n  always_ff @(posedge clk) q <= ~d;\nendmodule\n",
    "sva.sv": "module sva(input clk, d, q);\nendmodule\nbind flop sva checks(.*);\n",
    "tb.sv": `module tb;
  logic clk = 0, d = 0, q;
  flop dut(.*);
  always #5 clk = ~clk;
  initial begin
    repeat (8) @(negedge clk) d = ~d;
    $finish;
  end
endmodule
`,
  });
  const change = (oldString, newString) => [call("edit", { filePath: "sva.sv", oldString, newString })];
  const rounds = {
    1: change("endmodule", "  inverts: assert property (@(posedge clk) d && !d |=> !q);\nendmodule"),
    2: change("d && !d", "d"),
  };
  const model = await agentModel(({ round, step }) => rounds[round]?.[step]);
  const { json } = await solve(model, task);
  expect([json.verdict, json.rounds]).toEqual(["pass", 2]);
  expect(model.requests.at(-1).prompt).toMatch(/VERDICT vacuous.*inverts never checked anything/s);
  expect(recordOf(json).attempts[0].rounds[1].result.mutation.caught).toBeGreaterThan(0);
  expect(read(task, "sva.sv")).toContain("d |=> !q");
});

test("a testbench is worked on until coverage and then mutation are met, and the agent can ask what is uncovered", async () => {
  const bench = (text) => text.replace("if (y !==", "if (op == 0 && y !==");
  const task = folderWith(aluTask("edit: tb.sv\ncoverage: 1\nmutation: 1", { bench }));
  const change = (oldString, newString) => call("edit", { filePath: "tb.sv", oldString, newString });
  const rounds = { 1: [call("sim_run_coverage", {}), change("ops = 1", "ops = 3")], 2: [change("op == 0 && y", "y")] };
  const model = await agentModel(({ round, step }) => rounds[round]?.[step]);
  const { json } = await solve(model, task);
  expect([json.verdict, json.rounds]).toEqual(["pass", 2]);
  const asked = model.requests.find(({ round, step }) => round === 1 && step === 1);
  expect(asked.prompt).toMatch(/VERDICT weak.*2 of 4 line points/s);
  expect(asked.answers[0]).toMatch(/alu.sv:6: note: Not covered: this case was never taken/);
  expect(model.requests.at(-1).prompt).toMatch(/3 of 9 caught.*This injected bug was not caught/s);
});
