import { expect, test } from "vitest";
import { judgeForAll } from "../support/judge.ts";
import { counter } from "../support/sim-cases.ts";

const { judge } = judgeForAll();

test("a gigabyte of output is read to its end and not kept", async () => {
  const check = `repeat (1 << 20) $display("${"x".repeat(1023)}"); $error("at the end");`;
  const files = counter({ check, task: "simulators: [verilator]" });
  files["task.yaml"] = files["task.yaml"].replace("timeout: 60", "timeout: 500");
  const result = await judge(files, { env: { NODE_OPTIONS: "--max-old-space-size=128" } });
  expect(result.diagnostics[0].message).toContain("at the end");
  expect(result.runs[0].output.length).toBeLessThan(10_000);
});
