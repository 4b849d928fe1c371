import { which } from "zx/core";
import { AirlabError } from "../../shared/error.ts";
import { tryCommand } from "./try-command.ts";

export interface ProgramOptions {
  /** What the user should do when the program fails. */
  remedy: string;
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

/** Runs a program, here or in a container, and returns its standard output. */
export type Runner = (command: string[], options: ProgramOptions) => Promise<string>;

export class ProgramFailure extends AirlabError {
  constructor(
    program: string,
    readonly output: string,
    remedy: string,
  ) {
    super(`${program} failed:\n${lastLines(output)}`, remedy);
  }
}

/** Runs a program of the host and returns its standard output. */
export async function runProgram(command: string[], { remedy, cwd, env, signal }: ProgramOptions): Promise<string> {
  const [name = ""] = command;
  if (!(await which(name, { nothrow: true }))) {
    throw new AirlabError(`${name} is not installed, or not on PATH.`, `Install ${name}, and run this again.`);
  }
  signal?.throwIfAborted();
  const child = tryCommand({
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  })`exec ${command}`;
  const stop = () => child.child?.kill();
  signal?.addEventListener("abort", stop);
  const result = await child;
  signal?.removeEventListener("abort", stop);
  signal?.throwIfAborted();
  if (result.exitCode === 0) return result.stdout;
  throw new ProgramFailure(name, `${result.stdout}\n${result.stderr}`, remedy);
}

/** The end of a program's output, indented for an error message. */
export function lastLines(output: string, count = 12): string {
  const lines = output.split(/[\r\n]+/).filter((line) => line.trim());
  return lines
    .slice(-count)
    .map((line) => `  ${line.slice(0, 300)}`)
    .join("\n");
}
