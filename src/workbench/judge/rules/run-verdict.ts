import { type Diagnostic, finding, isError, type TaskVerdict } from "../../../shared/check/result.ts";
import type { SimulatorName, Task } from "../../../shared/task/schema.ts";
import type { Checkpoint, Program } from "../instrument/program.ts";
import type { Run } from "../run/simulate.ts";
import { placeIn, withUserPlaces } from "../source/unit.ts";
import { uvmFaults } from "./uvm.ts";

export interface RunVerdict {
  verdict: Extract<TaskVerdict, "pass" | "fail" | "no-finish" | "timeout" | "unsupported">;
  diagnostics: Diagnostic[];
  time?: string;
}

const CALLS = /^(\$(error|fatal|warning|readmem[bh])|assert|assume|unique0?|priority|constraint)$/;

/** The verdict on one run. A pass needs the secret report of the testbench's $finish; all else can only spoil it. */
export function judgeRun(task: Task, program: Program, run: Run, tool: SimulatorName): RunVerdict {
  const { transcript, ending } = run;
  const { unit } = program;
  const events = transcript.events.flatMap(({ checkpoint, time }) => {
    const found = program.checkpoints[checkpoint];
    return found ? [{ checkpoint: found, time }] : [];
  });
  const finish = events.find(({ checkpoint }) => checkpoint.kind === "finish");

  const diagnostics: Diagnostic[] = [
    ...events.flatMap((event) =>
      event.checkpoint.kind === "finish" && event !== finish ? [] : checkpointFaults(task, event),
    ),
    ...transcript.messages.map(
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
    ...uvmFaults({ ...transcript, hasUvm: program.uvm, finishTime: finish?.time }),
  ];
  if (transcript.failLine !== undefined) {
    const message = `The run printed the fail pattern: ${withUserPlaces(unit, transcript.failLine)}`;
    diagnostics.push(finding("fail-pattern", message, { confidence: "medium" }));
  }
  const end = (verdict: RunVerdict["verdict"], ...more: Diagnostic[]): RunVerdict => ({
    verdict,
    diagnostics: [...diagnostics, ...more].map((found) => ({ ...found, tool })),
    time: finish?.time,
  });
  const lastLines = withUserPlaces(unit, transcript.excerpt)
    .split("\n")
    .filter((line) => line.trim() && !/\$finish/.test(line))
    .slice(-3)
    .map((line) => line.slice(0, 150));
  const printed = lastLines.length > 0 ? { hint: `The last output was: ${lastLines.join(" | ")}` } : {};

  if (diagnostics.some(({ code }) => code === "unsupported")) return end("unsupported");
  if (diagnostics.some(isError)) return end("fail");
  if (ending.stoppedBy === "output") return end("timeout", finding("output-limit", "The run printed more than 2 GB."));
  if (ending.stoppedBy === "time") {
    const hint = "Look for a wait that never ends or a loop with no delay. If the run is only long, raise `timeout`.";
    return end("timeout", finding("timeout", `The run did not end within ${task.timeout} s.`, { hint }));
  }
  if (ending.exitCode !== 0 || ending.stoppedBy) {
    const message = `The simulator crashed, or passed ${task.memory} GB of memory or 256 MB in a file (exit code ${ending.exitCode}).`;
    return end("fail", finding("crashed", message, { ...printed, confidence: "medium" }));
  }
  if (!finish) {
    const hint = "Look for a clock that stops, or a wait for something that never happens.";
    return end(
      "no-finish",
      finding("no-finish", "The run had nothing left to do before the testbench reached $finish.", { hint }),
    );
  }
  if (task.pass !== undefined && !transcript.passSeen) {
    return end("fail", finding("pass-pattern", `The testbench did not print "${task.pass}".`, printed));
  }
  return end("pass");
}

function checkpointFaults(
  { finish }: Task,
  { checkpoint, time }: { checkpoint: Checkpoint; time: string },
): Diagnostic[] {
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
  if (checkpoint.kind === "stop") return fault("stopped", "The run was ended by $stop", { confidence: "medium" });
  if (checkpoint.kind === "quit") {
    return fault("forbidden-finish", `The run was ended by this ${checkpoint.name}`, {
      hint: "Only a protected testbench may end the run.",
    });
  }
  if (!finish || (checkpoint.file === finish.file && checkpoint.line === finish.line)) return [];
  return fault("wrong-finish", `The run ended here, not at ${finish.file}:${finish.line}`, { confidence: "medium" });
}
