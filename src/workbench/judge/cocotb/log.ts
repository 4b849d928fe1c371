import type { RunMessage } from "../run/transcript.ts";
import { type CocotbTest, FRAME, placeInTask, type RunFolders } from "./results.ts";

const LOGGED = /^\s*([\d.]+[munpf]?s) +(WARNING|ERROR|CRITICAL|INFO) +(\S+) +(.*)/;
const RAISED = /^\s+((?:\w+\.)*\w*(?:Error|Exception|Failure|Failed)\b.*)/;
const MAX_FAILURES = 100;

/** Reads what cocotb logs as it goes. A run that hangs after a failure writes no results, and version 1 writes few words. */
export class CocotbLog {
  /** The text that `readLine` must be shown. */
  static readonly notable = /CRITICAL|cocotb\.regression|Error\b|Exception|Fail| File "/;
  readonly failures: CocotbTest[] = [];
  /** The time of the first. */
  failedAt?: string;
  private current?: CocotbTest;

  constructor(private readonly folders: RunFolders) {}

  readLine(line: string): RunMessage | undefined {
    const [, time, level = "", logger, text = ""] = LOGGED.exec(line) ?? [];
    if (logger === "cocotb.regression") {
      const [, name] = /^(?:\w+\.)*(\S+) failed\b/.exec(text) ?? [];
      this.current = name && this.failures.length < MAX_FAILURES ? { name, status: "failed", message: "" } : undefined;
      if (this.current) this.failures.push(this.current);
      if (name) this.failedAt ??= time;
      return undefined;
    }
    if (this.current && !logger) {
      const [, file, number] = FRAME.exec(line) ?? [];
      Object.assign(this.current, file && placeInTask(this.folders, file, Number(number)));
      this.current.message = RAISED.exec(line)?.[1]?.slice(0, 500) ?? this.current.message;
    }
    const [, module] = /\bModuleNotFoundError: No module named '(.*)'/.exec(line) ?? [];
    if (module) return { severity: "warning", code: "missing-module", message: `Python has no module ${module}.` };
    const message = `${logger} logged an error: ${text} (time ${time})`;
    return /^(ERROR|CRITICAL)$/.test(level) ? { severity: "warning", code: "sim-warning", message } : undefined;
  }
}
