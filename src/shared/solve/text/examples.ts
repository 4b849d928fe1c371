import type { TaskSnapshot } from "../../task/snapshot.ts";
import { fenced } from "../../text/fences.ts";
import { paragraphs } from "../prompts.ts";
import type { Question } from "../worker.ts";
import { jobOf, repairRequest, wholeFileRequest } from "./prompt.ts";

const example = (file: string, goal: string, code: string) => ({
  question: paragraphs(`Goal: ${goal}`, wholeFileRequest(file, true)),
  answer: fenced(code, "systemverilog"),
});

const EXAMPLES = [
  example(
    "HoldValue.sv",
    `Write the module HoldValue, with inputs clk, clear and value (6 bits), and output held (6 bits).
At each rising edge of clk, held takes value, or 0 if clear is high.`,
    `module HoldValue (
  input logic clk,
  input logic clear,
  input logic [5:0] value,
  output logic [5:0] held
);
  always @(posedge clk) begin
    if (clear) held <= 0;
    else held <= value;
  end
endmodule`,
  ),
  example(
    "LevelCap.sv",
    `Write the module LevelCap. Its ports:
- input level (12 bits)
- input enable
- output capped (12 bits)
- output over
over is high when level is above 99. capped is 99 when over and enable are both high, and level otherwise.`,
    `module LevelCap (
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

const lamp = (operator: string) =>
  fenced(
    `module lamp (input logic dark, input logic motion, output logic lit);\n  assign lit = dark ${operator} motion;\nendmodule`,
    "systemverilog",
  );

const REPAIR = {
  question: paragraphs(
    "This is the code to correct:",
    `lamp.sv\n${lamp("^")}`,
    "VERDICT fail: a check failed, or a rule was broken\ntb.sv:9:5: error: dark=1 motion=1: lit is 0, expected 1",
    "Goal: lit is 1 when dark or motion is 1.",
    repairRequest("lamp.sv"),
  ),
  answer: paragraphs(
    "The wrong line is `assign lit = dark ^ motion;`. The goal says dark or motion, so it must be `assign lit = dark | motion;`.",
    lamp("|"),
  ),
};

/** With no code in front of it, a small model slips into VHDL or C, and makes up ports. With code, it changes nothing. */
export function examplesFor(snapshot: TaskSnapshot): Question["examples"] {
  const job = jobOf(snapshot);
  return job && { write: EXAMPLES, repair: [REPAIR] }[job];
}
