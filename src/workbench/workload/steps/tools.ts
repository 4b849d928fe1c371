import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { StepCode } from "../bench.ts";
import { call, expect, expectText, outputsOf } from "../expect.ts";

// Each has a language server or a formatter that OpenCode would download.
const SOURCES = {
  "model.cpp": "int main() { return 0; }\n",
  "regress.py": "print(1)\n",
  "build.sh": "echo built\n",
  "config.yaml": "width: 8\n",
  "report.ts": "export const width = 8;\n",
  "filter.lua": "return 8\n",
  "notes.tex": "\\relax\n",
};

export const edit: StepCode = async (bench, signal) => {
  const filePath = join(await bench.folder(), "rtl/gate.sv");
  const gate = (operator: string) => `module gate(input a, b, output y);\n  assign y = a ${operator} b;\nendmodule\n`;
  const replies = [
    call("write", { filePath, content: gate("&") }),
    call("read", { filePath }),
    call("edit", { filePath, oldString: "a & b", newString: "a ^ b" }),
  ];
  const [, read] = outputsOf(await bench.play(replies, signal), 3);
  expectText(read, "a & b", "The file as read");
  expect((await readFile(filePath, "utf8")) === gate("^"), "The file on disk does not have the edit.");
  return "A module was written, read and edited, and is right on disk.";
};

export const search: StepCode = async (bench, signal) => {
  const replies = [call("grep", { pattern: "always_ff" }), call("glob", { pattern: "tb/*.sv" })];
  const [grep, glob] = outputsOf(await bench.play(replies, signal), 2);
  expectText(grep, "rtl/counter.sv", "The result of grep");
  expectText(glob, "tb/tb.sv", "The result of glob");
  return "Each found its file.";
};

export const plugin: StepCode = async (bench, signal) => {
  const [output] = outputsOf(await bench.play([call("ones", { value: 0xb7 })], signal), 1);
  expectText(output, "ones=6", "The plugin's answer");
  return "Its tool was called, and gave the right answer.";
};

export const mcp: StepCode = async (bench, signal) => {
  const [output] = outputsOf(await bench.play([call("bits_gray", { value: 13 })], signal), 1);
  expectText(output, "gray=11", "The server's answer");
  return "The project's server was started, and gave the right answer.";
};

export const subagent: StepCode = async (bench, signal) => {
  const filePath = join(await bench.folder(), "written-by-subagent.txt");
  const prompt = bench.script([call("write", { filePath, content: "here" }), { text: "The note is written." }]);
  const task = call("task", { description: "Write a note", prompt, subagent_type: "general" });
  const [output] = outputsOf(await bench.play([task], signal), 1);
  expectText(output, "The note is written.", "The subagent's report");
  expectText(await readFile(filePath, "utf8"), "here", "The subagent's file");
  return "It wrote a file and reported back.";
};

export const languages: StepCode = async (bench, signal) => {
  const folder = await bench.folder();
  const files = Object.entries(SOURCES).map(([name, content]) => ({ filePath: join(folder, name), content }));
  outputsOf(await bench.play([{ calls: files.map((input) => ({ tool: "write", input })) }], signal), files.length);
  for (const { filePath, content } of files) expectText(await readFile(filePath, "utf8"), content, filePath);
  return `It wrote ${Object.keys(SOURCES).join(", ")}, in a project that turns servers and formatters on.`;
};
