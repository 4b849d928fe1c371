import type { ExitCode } from "../error.ts";
import type { ProgressEvent } from "../progress.ts";
import { type Task, withEveryKey } from "../task/schema.ts";
import type { TaskSnapshot } from "../task/snapshot.ts";
import type { JudgeOptions } from "./options.ts";
import type { CheckResult } from "./result.ts";

export const WIRE_FORMAT = 1;

/** What the host writes to the judge's standard input. */
export interface JudgeRequest {
  format: number;
  task: Task;
  /** Path and content, in base64. */
  files: [string, string][];
  folders: string[];
  options: Pick<JudgeOptions, "until" | "simulators" | "waves" | "guardsCache">;
}

/** One line of the judge's standard output. */
export type JudgeReply =
  | { pid: number }
  | { progress: ProgressEvent }
  /** The cache cannot be guarded here, so nothing was done. */
  | { noLandlock: true }
  | { result: CheckResult }
  | { error: { message: string; remedy: string; exitCode: ExitCode } };

export function toRequest({ task, files, folders }: TaskSnapshot, options: JudgeRequest["options"]): JudgeRequest {
  return {
    format: WIRE_FORMAT,
    task,
    folders,
    options,
    files: [...files].map(([name, bytes]) => [name, bytes.toString("base64")]),
  };
}

export function snapshotOf({ task, files, folders }: JudgeRequest): TaskSnapshot {
  return {
    task: withEveryKey(task),
    folders,
    files: new Map(files.map(([name, text]) => [name, Buffer.from(text, "base64")])),
  };
}
