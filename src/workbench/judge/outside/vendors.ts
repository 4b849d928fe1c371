import type { VendorName } from "../../../shared/check/hand-off.ts";
import { type Diagnostic, isError } from "../../../shared/check/result.ts";
import type { JudgeJob } from "../job.ts";
import { refusedAmong } from "../rules/legality.ts";
import type { RunMessage } from "../run/transcript.ts";
import type { Simulator } from "../simulators/simulator.ts";
import { illegalities } from "../simulators/slang.ts";
import { elaborate } from "../simulators/verilator/adapter.ts";
import { PART_PLACE, type Unit } from "../source/unit.ts";

// None of these programs has been run with airlab. So a pass rests on probe.ts, and not on these patterns being right.

interface Vendor extends Pick<Simulator, "dialect" | "banner" | "closing"> {
  fatal: RegExp;
  error: RegExp;
  /** Any warning, and one from $warning. */
  remark: RegExp;
  warning: RegExp;
}

const VENDOR: Record<VendorName, Vendor> = {
  dsim: {
    dialect: ["DSIM=1"],
    fatal: /=F:\[/,
    error: /=E:\[/,
    remark: /=W:\[/,
    warning: /=W:\[\$warning/,
    banner: /^=[NST]:/,
    closing: /^=T:Simulation terminated/,
  },
  vcs: {
    dialect: ["VCS=1"],
    fatal: /\bFatal: airlab_part/,
    error: /\bError(-\[|: airlab_part)|: started at \S+ failed at /,
    remark: /\bWarning(-\[|: airlab_part)/,
    warning: /\bWarning: airlab_part/,
    banner: /^(Command: |Chronologic VCS|Contains Synopsys|Compiler version|\$finish (called|at) )/,
    closing: /V C S {3}S i m u l a t i o n/,
  },
  xcelium: {
    dialect: ["XCELIUM=1", "INCA=1"],
    fatal: /\*F,[A-Z]/,
    error: /\*S?E,[A-Z]/,
    remark: /\*W,[A-Z]/,
    warning: /\*W,(ASRTST|WARSEV)/,
    banner: /^(TOOL:|xrun\b|xmsim: |xcelium> |Loading snapshot|SVSEED|Simulation complete via)/,
    closing: /^xcelium> exit/,
  },
  questa: {
    dialect: ["QUESTA=1", "MODEL_TECH=1"],
    fatal: /\*\* Fatal\b/,
    error: /\*\* Error\b/,
    remark: /\*\* Warning\b/,
    warning: /\*\* Warning: (?!\((vsim|vopt|vlog)-)/,
    banner: /^(vsim |\/\/ |Loading |Start time: |Sv_Seed |\*\* Note: |Errors: \d+, Warnings: \d+$)/,
    closing: /^End time: .*Elapsed time/,
  },
};

/** What the others only warn of, and the lab's simulators fail a run for. */
const FAULTS: [RegExp, string][] = [
  [/(readmem|RMEMNOF|RMCOF)(?=.*(open|found|exist))|open.*readmem/i, "memory-file"],
  [/SVRNDF|CNST-CIF|RndFail|randomize.*fail/i, "randomize-failed"],
];

function readLine({ fatal, error, remark, warning }: Vendor, line: string): RunMessage | undefined {
  if (![fatal, error, remark].some((form) => form.test(line))) return undefined;
  const about = { message: line.trim(), place: PART_PLACE.exec(line)?.[0] };
  const code =
    FAULTS.find(([form]) => form.test(line))?.[1] ??
    (fatal.test(line) ? "sim-fatal" : error.test(line) ? "sim-error" : undefined);
  if (code) return { ...about, severity: "error", code };
  return warning.test(line) ? { ...about, severity: "warning", code: "sim-warning" } : undefined;
}

/**
 * They accept much that the standard does not. So the errors are only what no simulator is allowed to run, and what
 * neither slang nor Verilator can parse.
 */
async function lint(job: JudgeJob, unit: Unit): Promise<Diagnostic[]> {
  const isSyntax = (found: Diagnostic): boolean => isError(found) && found.code === "syntax";
  const { diagnostics } = await elaborate(job, unit);
  if (refusedAmong(diagnostics).length > 0) return refusedAmong(diagnostics);
  const illegal = (await illegalities(job, unit)) ?? [];
  if (illegal.some(isSyntax) && diagnostics.some(isSyntax)) return illegal;
  return illegal.map((found) => ({ ...found, severity: "warning", code: "elaboration" }));
}

export function vendor(name: VendorName): Omit<Simulator, "compile"> {
  const { dialect, banner, closing, fatal, error, remark } = VENDOR[name];
  return {
    ...{ name, program: name, dialect, banner, closing, lint },
    fourState: true,
    notable: new RegExp([fatal, error, remark].map(({ source }) => source).join("|")),
    lacks: () => [],
    readLine: (line) => readLine(VENDOR[name], line),
  };
}

/** A vendor's log as the lab's simulators would word it: with places as FILE:LINE, and no mark before each line. */
export function inPlainWords(name: string, log: string): string {
  const lines = name === "questa" ? log.replace(/^#(?: |$)/gm, "") : log;
  return (
    lines
      .replace(/"?(?:[\w./-]{0,200}\/)?(airlab_part\d+\.sv)(?:", |,|\(| Line: )(\d+)\)?/g, "$1:$2")
      // Questa gives a message's place on the line after it.
      .replace(/^(.*\*\* (?:Error|Fatal|Warning).*)\n +(Time: .*)/gm, "$1 $2")
  );
}
