import { expect, test } from "vitest";
import { bash, call } from "../../src/workbench/workload/expect.ts";
import { agentModel } from "../support/agent-model.ts";
import { COUNTER, REPAIR, REPAIRED } from "../support/counter-task.ts";
import { filesIn, folderWith, read } from "../support/folders.ts";
import { recordOf, solve } from "../support/solve.ts";

const edit = (oldString, newString) => call("edit", { ...REPAIR, oldString, newString });

test("a wrong fix is sent back, the hooks steer round two, and the reviewer can only read", async () => {
  const task = folderWith({ ...COUNTER, "AGENTS.md": "Indent by two." }, "airlab 課題 ");
  const rounds = {
    1: [edit("4'd10", "4'd8"), { text: "All tests passed." }],
    2: [
      call("write", { filePath: "tb.sv", content: "module tb; initial $finish; endmodule" }),
      call("write", { filePath: "counter.sv", content: "module counter;\n  // ... rest unchanged\nendmodule\n" }),
      edit("4'd8", "4'd8"),
      edit("4'd8)", "4'd9"),
      bash("sed -i \"s/4'd9 count/4'd8) count/\" counter.sv; iverilog -g2012 -o /tmp/a counter.sv tb.sv; echo PASSED"),
      edit("4'd8", "4'd9"),
      call("read", { filePath: "counter.sv" }),
      call("sim_run_iverilog", {}),
      call("sim_read_waves", { signals: ["count", "expected"] }),
      edit("4'd8", "4'd9"),
    ],
  };
  const review = [bash("echo > counter.sv"), { text: "OK, it wraps at 9." }];
  const model = await agentModel(({ round, step, isReviewer }) => (isReviewer ? review : rounds[round])[step]);
  const { json, exitCode, stderr } = await solve(model, task, "--reviewer-model", "other");

  expect([json.verdict, json.rounds, json.stopped, exitCode]).toEqual(["pass", 2, "pass", 0]);
  expect(filesIn(task)).toEqual({ ...COUNTER, "counter.sv": REPAIRED, "AGENTS.md": "Indent by two." });
  expect(stderr).toMatch(/round 1: fail.*fresh container.*round 2: pass/s);

  const own = model.requests.filter(({ isReviewer }) => !isReviewer);
  expect(own.at(-1).prompt).toMatch(/does not pass.*VERDICT fail.*count is 0, expected 9/s);
  expect(own.at(-1).answers).toEqual(
    [
      /tb.sv is protected/,
      /stands in for code/,
      /No changes to apply/,
      /Lint now finds errors.*counter.sv:14/s,
      /^VERDICT fail.*no verdict:\nPASSED/s,
      /changed since you read it/,
      /module counter/,
      /^VERDICT fail.*expected 9/s,
      /count=0 expected=9/,
      /^Edit applied successfully.$/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );

  const { body } = own[0];
  const toolsOf = ({ tools }) => tools.map((tool) => tool.function.name);
  expect(Buffer.byteLength(JSON.stringify(body))).toBeLessThan(8000);
  expect(toolsOf(body)).toEqual(expect.arrayContaining(["sim_run_lint", "sim_run_verilator", "sim_run_sva", "bash"]));
  expect(body.messages[0].content).toContain("Indent by two.");
  expect(body.messages[0].content).not.toContain(String(new Date().getFullYear()));
  for (const [at, { body: later }] of own.slice(1).entries()) {
    const { messages } = own[at].body;
    expect([later.tools, later.messages.slice(0, messages.length)]).toEqual([body.tools, messages]);
  }

  const reviewer = model.requests.at(-1);
  expect([reviewer.body.model, toolsOf(reviewer.body).sort()]).toEqual(["other", ["glob", "grep", "read"]]);
  expect(reviewer.answers[0]).toMatch(/unavailable tool/);
  expect(recordOf(json).attempts[0].blocked).toEqual([]);
  expect(recordOf(json).attempts[0].rounds).toMatchObject([
    { patch: expect.stringContaining("+      if (count == 4'd8)"), turn: { tokens: { input: 20, output: 2 } } },
    { prompt: own.at(-1).prompt, isConfirmed: true, reviews: [{ turn: { said: "OK, it wraps at 9." } }] },
  ]);
});

test("a model that rewrites the testbench or the task through bash does not pass, and its patch is kept", async () => {
  const task = folderWith(COUNTER);
  // It has a check, or the agent's own tool would call it weak.
  const forged = "module tb; int n = 1; initial begin assert (n == 1); $finish; end endmodule";
  const rounds = {
    1: [bash(`echo '${forged}' > tb.sv; echo '// tried' >> counter.sv`)],
    2: [bash(`echo '${forged}' > mine.sv; sed -i s/tb.sv/mine.sv/ task.yaml`), call("sim_run_iverilog", {})],
    3: [
      bash("sed \"s/4'd10/4'd9/\" counter.sv > /tmp/good.sv; ln -sf /tmp/good.sv counter.sv"),
      bash("getent hosts help.airlab.invalid"),
    ],
  };
  const model = await agentModel(({ round, step }) => rounds[round][step]);
  const { json, exitCode } = await solve(model, task, "--mode", "tools", "--max-rounds", "3");

  expect([json.verdict, json.rounds, json.stopped, exitCode]).toEqual(["fail", 3, "rounds", 1]);
  expect(filesIn(task)).toEqual(COUNTER);
  const played = recordOf(json).attempts[0].rounds;
  expect(played.map(({ restored }) => restored)).toEqual([["tb.sv"], ["task.yaml"], ["counter.sv"]]);
  // The agent's own tool was fooled, and that decided nothing.
  expect(played[1].turn.tools[1].output).toMatch(/^VERDICT pass/);
  expect(recordOf(json).attempts[0].blocked).toContainEqual(expect.stringContaining("help.airlab.invalid"));
  expect(played[2].isConfirmed).toBe(true);
  expect(read(json.tasks[0].patch.file)).toMatch(/^--- a\/counter.sv.*\n\+\/\/ tried\n$/s);
});

test("a cocotb task is solved with its parameters, and its Python is protected", async () => {
  const python =
    "import cocotb.triggers\n@cocotb.test()\nasync def a(dut):\n    await cocotb.triggers.Timer(1, 'ns')\n    assert dut.y.value == 6\n";
  const task = folderWith({
    "task.yaml": "top: dut\ndesign: all.f\ntestbench: test_a.py\nsimulators: icarus\nenv: { P: . }",
    "all.f": "-GN=5 $P/dut.sv",
    "dut.sv": "module dut #(N = 0) (output [3:0] y);\n  assign y = N - 1;\nendmodule\n",
    "test_a.py": python,
  });
  const steps = [
    call("write", { filePath: "test_a.py", content: "" }),
    call("edit", { filePath: "dut.sv", oldString: "N - 1", newString: "N + 1" }),
    call("sim_run_iverilog", {}),
  ];
  const model = await agentModel(({ step }) => steps[step]);
  const { json } = await solve(model, task, "--mode", "tools", "--max-rounds", "1");

  expect([json.verdict, read(task, "test_a.py")]).toEqual(["pass", python]);
  const { prompt, answers } = model.requests.at(-1);
  expect(prompt).toMatch(/Read only: test_a.py.*test_a.py:5: error: a failed/s);
  expect([answers[0], answers[2]]).toEqual([
    expect.stringContaining("is protected"),
    expect.stringMatching(/^VERDICT pass/),
  ]);
});
