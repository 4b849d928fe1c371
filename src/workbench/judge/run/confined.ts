import { spawn } from "node:child_process";
import { delimiter, join } from "node:path";
import { isFile } from "../../../shared/task/paths.ts";

export interface Limits {
  cwd: string;
  seconds: number;
  signal?: AbortSignal;
  outputBytes?: number;
}

export interface Ending {
  /** -1 if a signal ended it. */
  exitCode: number;
  stoppedBy?: "time" | "output" | "caller";
}

const GB = 2 ** 30;

export function isInstalled(program: string): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((folder) => isFile(join(folder, program)));
}

/** Runs a command in a process group of its own, within limits. */
function runConfined(
  command: string[],
  limits: Limits,
  onText: (text: string, stream: "stdout" | "stderr") => void,
): Promise<Ending> {
  const { cwd, seconds, signal, outputBytes = GB / 4 } = limits;
  signal?.throwIfAborted();
  const child = spawn(
    // `timeout` ends the group even if this process is killed first.
    "timeout",
    ["-s", "KILL", `${seconds + 5}`, "prlimit", "--core=0", `--as=${32 * GB}`, `--fsize=${2 * GB}`, ...command],
    { cwd, detached: true, stdio: ["ignore", "pipe", "pipe"], env: { ...process.env, LC_ALL: "C", TMPDIR: cwd } },
  );
  let stoppedBy: Ending["stoppedBy"];
  let size = 0;
  const killGroup = (): void => {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  };
  const stop = (why: Ending["stoppedBy"]): void => {
    stoppedBy ??= why;
    killGroup();
  };
  const timer = setTimeout(stop, seconds * 1000, "time");
  signal?.addEventListener("abort", killGroup);
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].setEncoding("utf8").on("data", (text: string) => {
      size += text.length;
      if (size > outputBytes) stop("output");
      else onText(text, stream);
    });
  }
  return new Promise<Ending>((resolve, reject) => {
    child.on("error", reject).on("exit", killGroup);
    child.on("close", (code) =>
      signal?.aborted ? reject(signal.reason) : resolve({ exitCode: code ?? -1, stoppedBy }),
    );
  }).finally(() => {
    clearTimeout(timer);
    signal?.removeEventListener("abort", killGroup);
  });
}

export interface ProcessResult extends Ending {
  output: string;
  errors: string;
}

/** Runs a compiler or the like, and keeps what it prints. */
export async function runTool(
  command: string[],
  limits: Omit<Limits, "seconds"> & { seconds?: number },
): Promise<ProcessResult> {
  const kept = { stdout: "", stderr: "" };
  const ending = await runConfined(command, { seconds: 3600, ...limits }, (text, stream) => {
    kept[stream] += text;
  });
  return { ...ending, exitCode: ending.stoppedBy ? -1 : ending.exitCode, output: kept.stdout, errors: kept.stderr };
}
