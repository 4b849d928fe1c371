import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import { badInput } from "../../../shared/error.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { VERILOG } from "../../../shared/task/kinds.ts";
import { isFile } from "../../../shared/task/paths.ts";
import { printable } from "../../../shared/text/printable.ts";
import type { JudgeJob } from "../job.ts";
import { runTool } from "../run/confined.ts";
import { readVerilatorMessages } from "../simulators/verilator/messages.ts";
import { fenced, readExpanded } from "./expanded.ts";
import type { Unit } from "./unit.ts";

/** The macros by which sources tell one simulator from another. */
export type Dialect = string[];

export interface Preprocessed {
  unit: Unit;
  diagnostics: Diagnostic[];
}

/** A source file as text. In Shift-JIS the second byte of a character can be a backslash, which would join lines. */
function sourceText(bytes: Buffer): string {
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
  return text.includes("\uFFFD") ? text.replace(/(?<=\P{ASCII})\\(?=$|"\s*[,)])/gmu, "") : text;
}

/** The files that the preprocessor may read, as text. */
export function sourcesOf({ snapshot: { task, files } }: Pick<JudgeJob, "snapshot">): Map<string, string> {
  const listed = new Set([...task.design, ...task.testbench, ...task.assertions, ...task.edit]);
  const sources = new Map<string, string>();
  for (const [name, bytes] of files) {
    if (bytes.includes(0) && listed.has(name)) {
      throw badInput(`${printable(name)} is not plain text.`, "Save it as UTF-8, not UTF-16.");
    }
    if (listed.has(name) || VERILOG.test(name) || (bytes.length < 2 ** 20 && !bytes.includes(0))) {
      sources.set(name, sourceText(bytes));
    }
  }
  return sources;
}

/** Expands macros and includes with Verilator's preprocessor, for every simulator, so that one text is judged. */
export async function preprocess(job: JudgeJob, sources: Map<string, string>, dialect: Dialect): Promise<Preprocessed> {
  const { task } = job.snapshot;
  const root = mkdtempSync(join(job.scratch, "sources-"));
  const cwd = join(root, task.folder);
  const word = `airlab_${randomBytes(12).toString("hex")}`;
  const names = [...sources.keys()];
  mkdirSync(cwd, { recursive: true });
  names.forEach((name, index) => {
    const file = join(root, resolve(task.folder, name));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, fenced(withSlashes(sources.get(name) ?? ""), word, index));
  });

  const nameOf = (path: string): string => {
    const full = resolve(cwd, path);
    if (isInside(root, full)) return relative(cwd, full);
    return sources.has(relative(task.folder, full)) ? relative(task.folder, full) : full;
  };
  // Simulators read what -y finds last, so its `timescale reaches no other file.
  const found = new Set(task.onDemand);
  const listed = [
    ...[...task.design, ...task.testbench, ...task.assertions].filter((name) => !found.has(name)),
    ...found,
  ];
  const { libraries } = job;
  const { output, errors, exitCode } = await runTool(
    [
      ...["verilator_bin", "-E", "--relative-includes", "-Wno-fatal", "--no-timing"],
      ...["-UVERILATOR", "-Uverilator", "-Uverilator3"],
      ...[
        ...dialect,
        ...(task.cocotb.length > 0 ? ["COCOTB_SIM=1"] : []),
        ...libraries.flatMap(({ defines }) => defines),
        ...task.defines,
      ].map((macro) => `-D${macro}`),
      ...[...task.include, ...libraries.flatMap(({ include }) => include)].map((folder) => `-I${folder}`),
      ...libraries.flatMap(({ files }) => files),
      ...listed.map((name) => `./${name}`),
    ],
    { cwd, signal: job.signal, seconds: 60 },
  );

  // `__FILE__ must not carry the staging folder into the build, or no build could be used again.
  const stable = output.replace(/^(?!\s*`line ).*"\/.*$/gm, (line) =>
    line.replaceAll(`"${cwd}/`, '"').replaceAll(`"${root}/`, '"/'),
  );
  // An editable module is a design even if only the testbench's `include brings it in.
  const included = task.edit.filter(
    (name) => !listed.includes(name) && /\b(macro)?module\b/.test(job.snapshot.files.get(name)?.toString() ?? ""),
  );
  const { parts, broken } = readExpanded(
    stable,
    { ...task, design: [...task.design, ...included] },
    { word, files: names, nameOf },
  );
  const lines = new Map<string, string[]>();
  const linesOf = (file: string): string[] => {
    const inLibrary = isAbsolute(file) && libraries.some(({ folder }) => isInside(folder, file)) && isFile(file);
    if (!lines.has(file))
      lines.set(file, (inLibrary ? readFileSync(file, "utf8") : (sources.get(file) ?? "")).split("\n"));
    return lines.get(file) ?? [];
  };

  const diagnostics = readVerilatorMessages(errors.replaceAll(root, ""), (place) => {
    const [, path = "", line = "1", column = "1"] = /^(.*?):(\d+)(?::(\d+))?$/.exec(place) ?? [];
    const file = nameOf(path);
    const fence = line === "1" ? fenced("", word, names.indexOf(file)).indexOf(" ") + 1 : 0;
    return { file, line: Math.min(Number(line), linesOf(file).length), column: Math.max(1, Number(column) - fence) };
  });
  diagnostics.unshift(...markdownFences(sources, [...listed, ...task.edit]));
  if (exitCode !== 0 && !diagnostics.some(({ severity }) => severity === "error")) {
    diagnostics.push(
      finding("tool-failed", `The preprocessor stopped: ${errors.slice(-300) || "it ran past a limit"}`),
    );
  } else if (exitCode === 0 && broken?.why === "unbalanced") {
    diagnostics.push(finding("syntax", "The file ends inside an `ifdef or a macro call.", { file: broken.file }));
  } else if (exitCode === 0 && broken) {
    diagnostics.push(finding("forbidden-include", "An editable file includes the testbench.", { file: broken.file }));
  }
  return { unit: { parts, linesOf }, diagnostics };
}

/** They come with code that is copied from a chat. The preprocessor would take one for a directive. */
function markdownFences(sources: Map<string, string>, files: string[]): Diagnostic[] {
  return [...new Set(files)].flatMap((file) => {
    const text = sources.get(file) ?? "";
    const blank = (found: string): string => found.replace(/[^\n]/g, " ");
    const code = text.includes("```") ? text.replace(/"(?:[^"\\\n]|\\[\s\S])*"|\/\/.*|\/\*[\s\S]*?\*\//g, blank) : "";
    const line =
      code.split("\n").findIndex((each, at, all) => /^\s*```|```\s*$/.test(each) && !all[at - 1]?.endsWith("\\")) + 1;
    const more = { file, line, hint: "Remove each ``` line, and any prose round the code." };
    return line > 0 ? [finding("syntax", "This is a Markdown fence, not SystemVerilog.", more)] : [];
  });
}

function withSlashes(text: string): string {
  return text.replace(/`include\s*"[^"\n`]*"/g, (directive) => directive.replace(/\\+/g, "/"));
}
