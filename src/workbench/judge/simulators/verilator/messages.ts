import type { Diagnostic, Place } from "../../../../shared/check/result.ts";
import { grouped } from "../../../../shared/system/grouped.ts";
import { asRanges } from "../../../../shared/text/ranges.ts";
import { some } from "../../../../shared/text/some.ts";
import type { RunMessage } from "../../run/transcript.ts";

const MESSAGE = /^%(Error|Warning)(?:-(\w+))?: (?:Internal Error: )?(?:(.+?:\d+(?::\d+)?): )?(.*)/;
const NOISE = /^(Exiting due to|Cannot continue|Command Failed|This may be because)/;
/** About the file as a whole or about speed; the parts are not the user's files, and airlab picks the flags. */
const QUIET = /^(TIMESCALEMOD|DECLFILENAME|EOFNEWLINE|UNOPTFLAT|ZERODLY|INITIALDLY|MULTITOP)$/;

/** Codes that mean the same for every simulator. Other warnings keep Verilator's name, after "lint-". */
const CODES: [RegExp, string][] = [
  [/^UNSUPPORTED|Unsupported|Internal Error|cycle delays requires default clocking/, "unsupported"],
  [/syntax error|Unterminated|EOF in|not terminated/, "syntax"],
  [/^MODMISSING|Cannot find file containing (module|interface)|top-module.*not found/, "unknown-module"],
  [/Cannot find include file/, "missing-include"],
  [/Define or directive not defined/, "unknown-macro"],
  [/^PINNOTFOUND/, "unknown-port"],
  [/^IMPLICIT /, "implicit-net"],
  [/^MODDUP|Duplicate declaration/, "duplicate"],
  [/Can't find|not found in|^PKGNODECL/, "unknown-name"],
];

/** Reads what Verilator's compiler printed. */
export function readVerilatorMessages(text: string, locate: (place: string) => Place): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  let current: Diagnostic | undefined;
  for (const line of text.split("\n")) {
    const [, level, name = "", place, message = ""] = MESSAGE.exec(line) ?? [];
    const suggestion = /\.\.\. Suggested alternative: (.*)/.exec(line)?.[1];
    if (current && suggestion) current.hint = `Did you mean ${suggestion}?`;
    if (!level) continue;
    current = undefined;
    if (NOISE.test(message) || (level === "Warning" && QUIET.test(name))) continue;
    const isOwn = !name.startsWith("USER");
    const known = isOwn ? CODES.find(([pattern]) => pattern.test(`${name} ${line}`))?.[1] : undefined;
    const code =
      (name === "COVERIGN" ? "not-measured" : known) ?? (name ? `lint-${name.toLowerCase()}` : "elaboration");
    // With a second module of the same name, or a failed elaboration check, the run would not be of these sources.
    const isFatal = level === "Error" || /^(MODDUP|USERERROR|USERFATAL)$/.test(name);
    current = {
      severity: isFatal ? "error" : "warning",
      code,
      ...(place && locate(place)),
      message: message.trim(),
      tool: "verilator",
      confidence: code === "syntax" ? "medium" : "high",
    };
    if (isFatal && /\buvm_(pkg|macros)\b/.test(message))
      current.hint = "Add `libraries: [uvm]` to the task, and UVM to lab.yaml.";
    diagnostics.push(current);
  }
  return diagnostics;
}

/** One warning for each file in which Verilator ignores parts of covergroups. A single bin can give five. */
export function foldUnmeasured(warnings: Diagnostic[]): Diagnostic[] {
  return [...grouped(warnings, ({ file }) => file).values()].flatMap((all) => {
    const kinds = new Set(all.map(({ message }) => message.replace(/^.*?unsupported: | in cover.*/gi, "")));
    const lines = [...new Set(all.flatMap(({ line }) => line ?? []))].sort((a, b) => a - b);
    const where = lines.length > 1 ? `, on lines ${some(asRanges(lines))}` : "";
    const message = `Verilator cannot measure these, and ignores them${where}: ${some([...kinds])}`;
    return all.slice(0, 1).map((first) => ({ ...first, message }));
  });
}

const AT_RUN_TIME = /%(Error|Fatal|Warning)(?:-(\w+))?: (?:(\S*:\d+): )?(.*)/;

export function readVerilatorLine(line: string): RunMessage | undefined {
  const match = AT_RUN_TIME.exec(line);
  if (!match) return undefined;
  const [, level, name, place, text = ""] = match;
  const time = /\[(\d+)\] $/.exec(line.slice(Math.max(0, match.index - 30), match.index))?.[1];
  const message = text.replace(/^Assertion failed in (\S+): /, "$1: ") + (time ? ` (time ${time})` : "");
  const error = (code: string, said = message): RunMessage => ({ severity: "error", code, message: said, place });
  const isInPart = place?.includes("airlab_part") === true;

  if (name === "DIDNOTCONVERGE")
    return error("oscillation", "Logic keeps changing with no time passing: look for a loop.");
  if (name === "UNSATCONSTR") return error("randomize-failed", "randomize() failed: its constraints cannot be met.");
  if (!time && /SAT solver|Solver (error|returned)|Subprocess command/.test(text)) return error("randomize-failed");
  if (!time && /\$readmem/.test(text)) {
    const said = line
      .slice(match.index)
      .replace(/^%\w+: /, "")
      .replace(/:0: /, ": ");
    return /ended before/.test(text)
      ? { severity: "warning", code: "memory-short", message: said }
      : error("memory-file", said);
  }
  // Anything else that names no part may be the testbench's own text. If it is not, the exit code shows it.
  if (!isInPart || text === "Verilog $stop") return undefined;
  if (level === "Warning") return { severity: "warning", code: "sim-warning", message, place };
  if (/^Assertion failed in \S+: (unique|priority)0? (case|if)\b/.test(text)) return error("unique-violated");
  if (/'assert' failed/.test(text)) return error("assertion-failed");
  return error(level === "Fatal" ? "sim-fatal" : "sim-error");
}
