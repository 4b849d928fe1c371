import { AirlabError, type ExitCode } from "../error.ts";
import type { ProgressEvent } from "../progress.ts";
import type { SeedOutcome } from "../regress/outcome.ts";
import { type Task, withEveryKey } from "../task/schema.ts";
import type { TaskSnapshot } from "../task/snapshot.ts";
import type { HandOffRequest } from "./hand-off.ts";
import type { FilePiece } from "./kept-file.ts";
import type { JudgeOptions } from "./options.ts";
import type { CheckResult } from "./result.ts";

export const WIRE_FORMAT = 1;

export interface WireSnapshot {
  task: Task;
  /** Path and content, in base64. */
  files: [string, string][];
  folders: string[];
}

/** What the host writes to the judge's standard input. */
export interface JudgeRequest extends WireSnapshot {
  format: number;
  options: Pick<JudgeOptions, "until" | "simulators" | "waves" | "guardsCache" | "test" | "seed" | "coverage">;
  /** The host wants the runs' files. */
  keeps?: boolean;
  handOff?: HandOffRequest;
}

/** One line of the judge's standard output. */
export type JudgeReply =
  | { pid: number }
  | { progress: ProgressEvent }
  /** The cache cannot be guarded here, so nothing was done. */
  | { noLandlock: true }
  | { piece: FilePiece }
  | { result: CheckResult }
  | { error: { message: string; remedy: string; exitCode: ExitCode } }
  /** The rest are of a regression. A run's files come before it. */
  | { run: { id: number; seed: number; outcome: SeedOutcome } }
  | { fault: { ids: number[]; message: string; remedy: string } }
  | { done: true };

export function requireWireFormat(format: number): void {
  if (format !== WIRE_FORMAT) throw new AirlabError("The lab's judge is from another airlab.", "Run `airlab build`.");
}

export function toWire({ task, files, folders }: TaskSnapshot): WireSnapshot {
  return { task, folders, files: [...files].map(([name, bytes]) => [name, bytes.toString("base64")]) };
}

export function toRequest(snapshot: TaskSnapshot, options: JudgeRequest["options"]): JudgeRequest {
  return { format: WIRE_FORMAT, ...toWire(snapshot), options };
}

export function snapshotOf({ task, files, folders }: WireSnapshot): TaskSnapshot {
  return {
    task: withEveryKey(task),
    folders,
    files: new Map(files.map(([name, text]) => [name, Buffer.from(text, "base64")])),
  };
}
