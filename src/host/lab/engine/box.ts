import type { Readable } from "node:stream";

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  /** Standard input. Without it, the command reads end-of-file at once. */
  input?: string | Readable;
  /** Gets each piece of output as it comes. */
  onOutput?: (chunk: Buffer, stream: "stdout" | "stderr") => void;
  /** Standard output goes only to `onOutput`. */
  isStreamed?: boolean;
  /** Stops waiting; the result then has `timedOut`. The command ends with its container. */
  timeoutMs?: number;
}

export interface RunResult {
  exitCode: number;
  /** The last 16 MB of each. */
  stdout: string;
  stderr: string;
  timedOut: boolean;
}

/** One running container of the lab. */
export interface Box {
  run(command: string[], options?: RunOptions): Promise<RunResult>;
}

/** The three containers, which share one network and one process namespace. */
export interface Boxes {
  sentinel: Box;
  ollama: Box;
  workbench: Box;
}
