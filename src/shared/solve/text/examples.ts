import type { TaskSnapshot } from "../../task/snapshot.ts";
import { fenced } from "../../text/fences.ts";
import { paragraphs } from "../prompts.ts";
import type { Question } from "../worker.ts";
import { hasNoCode, wholeFileRequest } from "./prompt.ts";

const example = (file: string, goal: string, code: string) => ({
  question: paragraphs(`Goal: ${goal}`, wholeFileRequest(file, true)),
  answer: fenced(code, "systemverilog"),
});

const EXAMPLES = [
  example(
    "total.sv",
    `Write the module total, with inputs clk, clear and step (6 bits), and output sum (6 bits).
At each rising edge of clk, it adds step to sum, or sets sum to 0 if clear is high.`,
    `module total (
  input logic clk,
  input logic clear,
  input logic [5:0] step,
  output logic [5:0] sum
);
  always @(posedge clk) begin
    if (clear) sum <= 0;
    else sum <= sum + step;
  end
endmodule`,
  ),
  example(
    "limit.sv",
    `Write the module limit. Its ports:
- input level (12 bits)
- input enable
- output capped (12 bits)
- output over
over is high when level is above 99. capped is 99 when over and enable are both high, and level otherwise.`,
    `module limit (
  input logic [11:0] level,
  input logic enable,
  output logic [11:0] capped,
  output logic over
);
  assign over = level > 99;
  assign capped = (over & enable) ? 99 : level;
endmodule`,
  ),
];

/** With no code in front of it, a small model slips into VHDL or C, and makes up ports. */
export const examplesFor = (snapshot: TaskSnapshot): Question["examples"] =>
  hasNoCode(snapshot) && snapshot.task.edit.every((path) => snapshot.task.design.includes(path)) ? EXAMPLES : undefined;
