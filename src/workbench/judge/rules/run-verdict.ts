import {
  type Basis,
  type Diagnostic,
  finding,
  isError,
  isMadeUp,
  type RunnerName,
  type TaskVerdict,
} from "../../../shared/check/result.ts";
import type { Task } from "../../../shared/task/schema.ts";
import type { RunExit } from "../bench/exits.ts";
import type { Checkpoint, Program } from "../instrument/program.ts";
import type { Run } from "../run/simulate.ts";
import type { Statement } from "../source/statements.ts";
import { placeIn, withUserPlaces } from "../source/unit.ts";
import { cocotbShortfall, withCocotbFaults } from "./cocotb.ts";
import { badEnding, describeEnding, exitChain, type Finish } from "./ending.ts";
import { printedFaults, unreadRemarks } from "./printed-failure.ts";
import { uvmFaults } from "./uvm.ts";

export interface RunVerdict {
  verdict: Extract<TaskVerdict, "pass" | "fail" | "no-finish" | "timeout" | "unsupported">;
  diagnostics: Diagnostic[];
  time?: string;
  /** The error that came first, and its simulation time if that is known. */
  first?: { error: Diagnostic; time?: string };
  endedBy?: Basis["ending"];
}

const CALLS = /^(\$(error|fatal|warning|readmem[bh])|assert|assume|unique0?|priority|constraint)$/;

/** The verdict on one run. A pass needs the secret reports of the testbench's end; all else can only spoil it. */
export function judgeRun(task: Task, program: Program, run: Run, tool: RunnerName): RunVerdict {
  const { transcript, ending } = run;
  const { unit, survey } = program;
  const events = transcript.events.flatMap(({ checkpoint, time }) => {
    const found = program.checkpoints[checkpoint];
    return found ? [{ checkpoint: found, time }] : [];
  });
  const finish = events.find(({ checkpoint }) => checkpoint.kind === "finish");
  const chainOf = ({ checkpoint }: Finish): RunExit[] => exitChain(survey, transcript.footprints, checkpoint);
  // Verilator runs on past a $finish, into code that its author meant to skip.
  const ended = (finish ? chainOf(finish) : []).map(({ statement }) => statement.procedure);
  const isOverrun = (item?: { statement: Statement }): boolean =>
    ended.some((each) => each === item?.statement.procedure);
  const failedToo = events.find((event) => chainOf(event).some((exit) => exit.sense === "failed" && !isOverrun(exit)));

  const faults = {
    events: events.flatMap(checkpointFaults),
    reports: printedFaults(
      survey,
      transcript.reports.filter(({ speaker, isLate }) => !(isLate && isOverrun(survey.speakers[speaker]))),
    ),
    messages: transcript.messages.map(
      ({ place = "", message, severity, code }): Diagnostic => ({
        severity: code === "sim-warning" && task.warnings === "fail" ? "error" : severity,
        code,
        ...placeIn(unit, place, CALLS),
        message: withUserPlaces(unit, message),
        tool,
        confidence: "medium",
        ...(code === "memory-file" && {
          hint: "Paths start at the task's folder. If the file is there, list it under `data`.",
        }),
      }),
    ),
    uvmLines: uvmFaults({ ...transcript, hasUvm: program.uvm, finishTime: finish?.time }),
  };
  const said = Object.values(faults).flat();
  const isCocotb = task.cocotb.length > 0;
  const diagnostics = isCocotb ? withCocotbFaults(said, run) : said;
  if (transcript.failLine !== undefined) {
    const message = `The run printed the fail pattern: ${withUserPlaces(unit, transcript.failLine)}`;
    diagnostics.push(finding("fail-pattern", message, { confidence: "medium" }));
  }
  const end = (verdict: RunVerdict["verdict"], ...more: Diagnostic[]): RunVerdict => {
    const all = [...diagnostics, ...more];
    const earliest = transcript.firstFailure && faults[transcript.firstFailure.in].find(isError);
    const error = earliest ?? all.find(isError);
    const time = (earliest ? transcript.firstFailure?.time : run.loggedAt) ?? finish?.time;
    return {
      verdict,
      diagnostics: all.map((found) => ({ ...found, tool })),
      time: finish?.time,
      ...(error && { first: { error: { ...error, tool }, time } }),
      endedBy: isCocotb ? { by: "cocotb" } : describeEnding(finish),
    };
  };
  const lastLines = withUserPlaces(unit, transcript.excerpt)
    .split("\n")
    .filter((line) => line.trim() && !/\$finish/.test(line))
    .slice(-3)
    .map((line) => line.slice(0, 150));
  const printed = lastLines.length > 0 ? { hint: `The last output was: ${lastLines.join(" | ")}` } : {};

  if (diagnostics.some(({ code }) => code === "unsupported")) return end("unsupported");
  // cocotb ends the run itself, and fails each test that an earlier end cuts short.
  const bad = isCocotb && !failedToo ? undefined : badEnding(task, survey, transcript, failedToo ?? finish);
  const isMissing = task.pass !== undefined && !transcript.passSeen;
  const unsaid = isMissing ? [finding("pass-pattern", `The testbench did not print "${task.pass}".`, printed)] : [];
  if (diagnostics.some(isError)) {
    // How a run ended is worth telling only if that is not the failure's own doing.
    const isNews = finish && bad && !/^(failed-finish|stopped)$/.test(bad.diagnostic.code);
    return end("fail", ...(isNews ? [bad.diagnostic] : []), ...(finish ? unsaid : []));
  }
  if (ending.stoppedBy === "output") return end("timeout", finding("output-limit", "The run printed more than 2 GB."));
  if (ending.stoppedBy === "time") {
    const hint = "Look for a wait that never ends or a loop with no delay. If the run is only long, raise `timeout`.";
    return end("timeout", finding("timeout", `The run did not end within ${task.timeout} s.`, { hint }));
  }
  const shortfall = isCocotb && cocotbShortfall(run.tests, transcript.excerpt);
  if (shortfall) return end("fail", { ...printed, ...shortfall });
  // Under cocotb, Verilator exits with 1 after any error, even one that made-up values caused before the reset.
  const isCounted = isCocotb && ending.exitCode === 1 && isMadeUp(run.powerup);
  if ((ending.exitCode !== 0 && !isCounted) || ending.stoppedBy) {
    const message = `The simulator crashed, or passed ${task.memory} GB of memory or 256 MB in a file (exit code ${ending.exitCode}).`;
    return end("fail", finding("crashed", message, { ...printed, confidence: "medium" }));
  }
  if (bad) return end(finish && isMissing ? "fail" : bad.verdict, bad.diagnostic, ...(finish ? unsaid : []));
  if (program.uvm && !finish)
    return end("no-finish", finding("no-finish", "The run had nothing left to do before UVM ended it."));
  return isMissing ? end("fail", ...unsaid) : end("pass", ...unreadRemarks(survey, transcript.footprints));
}

function checkpointFaults({ checkpoint, time }: { checkpoint: Checkpoint; time: string }): Diagnostic[] {
  const fault = (code: string, text: string, more: Partial<Diagnostic> = {}): Diagnostic[] => [
    finding(code, `${text} (time ${time})`, {
      file: checkpoint.file,
      line: checkpoint.line,
      column: checkpoint.column,
      ...more,
    }),
  ];
  if (checkpoint.kind === "assertion")
    return fault("assertion-failed", `Assertion ${checkpoint.name} failed`, { confidence: "medium" });
  const hint = `Only a protected testbench may end the run. If this is how a good one ends, list the file under \`testbench\`, or name the line with \`finish\` and leave the file out of \`edit\`.`;
  if (checkpoint.kind === "stop") return fault("stopped", "The run was ended by $stop", { confidence: "medium", hint });
  return checkpoint.kind === "quit"
    ? fault("forbidden-finish", `The run was ended by this ${checkpoint.name}`, { hint })
    : [];
}
