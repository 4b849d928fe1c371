import { readFileSync } from "node:fs";
import { asset } from "../../src/host/assets.ts";

const example = (name) => readFileSync(asset("examples/counter", name), "utf8");

/** The counter example, on Icarus alone, which compiles it at once. */
export const COUNTER = {
  "counter.sv": example("counter.sv"),
  "tb.sv": example("tb.sv"),
  "task.yaml": `${example("task.yaml")}simulators: [icarus]\n`,
};
export const REPAIR = { filePath: "counter.sv", oldString: "4'd10", newString: "4'd9" };
export const REPAIRED = COUNTER["counter.sv"].replace(REPAIR.oldString, REPAIR.newString);

/** A result of the judge, with an error for each message. */
export const resultOf = (verdict, ...messages) => ({
  format: 1,
  verdict,
  stage: "run",
  diagnostics: messages.map((message, at) => ({
    ...{ severity: "error", code: "fatal", tool: "icarus", confidence: "high" },
    ...{ message, file: "tb.sv", line: at + 1 },
  })),
  simulators: [],
  runs: [],
});
