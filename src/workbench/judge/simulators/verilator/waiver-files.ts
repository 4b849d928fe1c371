import { resolve } from "node:path";
import { badInput } from "../../../../shared/error.ts";
import type { TaskSnapshot } from "../../../../shared/task/snapshot.ts";
import { GUARDED_RULES } from "../../../../shared/task/tool-flags.ts";
import { printable } from "../../../../shared/text/printable.ts";
import type { LineOrigin, Part, Unit } from "../../source/unit.ts";

/** One command of a .vlt file. Its values keep their quotes. */
export interface ConfigCommand {
  file: string;
  line: number;
  name: string;
  options: Record<string, string>;
}

const LINT = /^lint_(on|off)$/;
/** They name modules and variables, not files, and change no result. */
const PASSED = /^(public(_flat(_r[dw])?|_module)?|forceable|split_var|isolate_assignments|(no_)?inline|sformat)$/;
const IDLE =
  /^((tracing|coverage)_(on|off)|coverage_block_off|(no_)?clocker|clock_enable|hier_\w+|profile_data|sc_bv)$/;
const WORD =
  /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|`(?:ifn?def|elsif)\s+\w+|`\w+|"(?:[^"\\\n]|\\.)*"|\d+[ \t]*-[ \t]*\d+|\n|\S+/g;

export function parseConfig(file: string, text: string): ConfigCommand[] {
  const commands: ConfigCommand[] = [];
  let [line, option] = [1, ""];
  for (const [word] of text.matchAll(WORD)) {
    const refuse = (what: string, remedy: string): Error => badInput(printable(`${file}:${line}: ${what}`), remedy);
    const last = commands.at(-1);
    if (/^(\n|\/[/*]|`)/.test(word)) line += word.split("\n").length - 1;
    else if (last && option) {
      if (option === "rule" && last.name === "lint_off" && GUARDED_RULES.test(word.replaceAll('"', "")))
        throw refuse(`waiving ${word} could hide a failure.`, "Remove the waiver.");
      [last.options[option], option] = [word, ""];
    } else if (last && /^--?[a-z][a-z-]*$/.test(word)) option = word.replace(/^-+/, "");
    else if ([LINT, PASSED, IDLE].some((known) => known.test(word)))
      commands.push({ file, line, name: word, options: {} });
    else
      throw refuse(`"${word}" is no waiver, or could change the result.`, "Remove it. A waiver starts with lint_off.");
  }
  if (option) throw badInput(printable(`${file} ends after -${option}.`), "Give the option its value.");
  return commands;
}

export const configOf = ({ task, files }: TaskSnapshot): ConfigCommand[] =>
  task.waivers.flatMap((file) => parseConfig(file, new TextDecoder().decode(files.get(file))));

/** The task's waivers, for the parts that Verilator sees in place of the user's files. */
export function configLines(snapshot: TaskSnapshot, unit: Unit): string[] {
  const format = (name: string, options: ConfigCommand["options"]): string =>
    [name, ...Object.entries(options).map(([key, value]) => `-${key} ${value}`)].join(" ");
  return configOf(snapshot).flatMap(({ name, options }) => {
    if (!LINT.test(name)) return PASSED.test(name) ? format(name, options) : [];
    const { rule, contents, match } = options;
    const isNamed = placesOf(snapshot, options);
    return unit.parts.flatMap((part) => {
      const runs = runsIn(part, isNamed);
      const where = { ...(rule && { rule }), file: `"${part.name}"` };
      // Verilator takes no lines beside a pattern.
      if (contents || match)
        return runs.length > 0
          ? format(name, { ...where, ...(contents && { contents }), ...(match && { match }) })
          : [];
      return runs.map(([first, last]) => format(name, { ...where, lines: `${first}-${last}` }));
    });
  });
}

/** Whether the task's waivers keep a line out of the coverage. The last command that names it decides. */
export function coverageWaivers(snapshot: TaskSnapshot): (origin: LineOrigin) => boolean {
  const commands = configOf(snapshot)
    .filter(({ name }) => /^coverage_(on|off)$/.test(name))
    .map(({ name, options }) => ({ name, isNamed: placesOf(snapshot, options) }));
  return (origin) => commands.findLast(({ isNamed }) => isNamed(origin))?.name === "coverage_off";
}

/** Tells which of the user's lines a command's -file and -lines mean. */
function placesOf(
  { task }: TaskSnapshot,
  { file = '"*"', lines }: ConfigCommand["options"],
): (origin: LineOrigin) => boolean {
  const pattern = file
    .replace(/^"(\.\.?\/)*|"$/g, "")
    .replace(/[^\w*?]/g, "\\$&")
    .replace(/\*+/g, ".*")
    .replaceAll("?", ".");
  const names = new RegExp(`(^|/)${pattern}$`);
  const [from = 1, to = lines ? from : Number.POSITIVE_INFINITY] = lines?.split("-").map(Number) ?? [];
  const verdicts = new Map<string, boolean>();
  const isNamed = (path: string): boolean =>
    verdicts.get(path) ?? verdicts.set(path, names.test(resolve(task.folder, path))).get(path) === true;
  return (origin) => origin.line >= from && origin.line <= to && isNamed(origin.file);
}

function runsIn({ origins }: Part, isChosen: (origin: LineOrigin) => boolean): [number, number][] {
  const runs: [number, number][] = [];
  origins.forEach((origin, at) => {
    const last = runs.at(-1);
    if (!isChosen(origin)) return;
    if (last?.[1] === at) last[1] = at + 1;
    else runs.push([at + 1, at + 1]);
  });
  return runs;
}
