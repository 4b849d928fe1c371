import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { StringDecoder } from "node:string_decoder";
import { badInput } from "../../../shared/error.ts";
import { IMAGE } from "../../../shared/policy/image.ts";
import type { Ending, Limits } from "./confined.ts";

export interface Confinement extends Required<Omit<Limits, "signal">>, Pick<Limits, "signal"> {
  memoryBytes: number;
  /** The largest file that it may write. */
  fileBytes: number;
  /** From `keptTo`. */
  rules: string[];
  env: Record<string, string>;
}

const idle = new Set<ChildProcessWithoutNullStreams>();

function takeLauncher(): ChildProcessWithoutNullStreams {
  const [free] = idle;
  if (free && idle.delete(free)) return free;
  const launcher = spawn(IMAGE.confine, { cwd: "/", detached: true, env: { ...process.env, LC_ALL: "C" } });
  launcher.on("exit", () => idle.delete(launcher)).stdin.on("error", () => {});
  // While it works, the run's timer keeps this process alive.
  for (const handle of [launcher, launcher.stdin, launcher.stdout, launcher.stderr]) (handle as Socket).unref();
  return launcher;
}

/**
 * Runs a simulation through images/workbench/sim/confine.c, which stays for the next one: a fork of Node takes longer than
 * a short simulation runs. `onText` gets both of its streams, and returns false to stop it.
 */
export function launch(
  command: string[],
  { cwd, seconds, signal, outputBytes, memoryBytes, fileBytes, rules, env }: Confinement,
  onText: (text: string) => boolean,
): Promise<Ending & { peakBytes: number }> {
  signal?.throwIfAborted();
  const settings = Object.entries({ TMPDIR: cwd, ...env }).map(([name, value]) => `e:${name}=${value}`);
  const limits = [seconds + 5, memoryBytes, fileBytes].map((limit) => `${Math.ceil(limit)}`);
  const words = [...limits, cwd, ...rules, ...settings, "--", ...command];
  if (words.some((word) => word.includes("\0"))) throw badInput("A plusarg or a variable has a NUL.", "Remove it.");

  const launcher = takeLauncher();
  const decoder = new StringDecoder();
  let stoppedBy: Ending["stoppedBy"];
  let [size, report] = [0, ""];
  const end = (): boolean => launcher.kill();
  const stop = (why: Ending["stoppedBy"]): void => {
    stoppedBy ??= why;
    end();
  };
  // A simulation could suspend its launcher.
  const timer = setInterval(() => (launcher.killed ? launcher.kill("SIGKILL") : stop("time")), seconds * 1000);
  signal?.addEventListener("abort", end);

  return new Promise<Ending & { peakBytes: number }>((resolve, reject) => {
    const settle = (exitCode: number, peakBytes = 0): void => {
      for (const stream of [launcher.stdout, launcher.stderr]) stream.removeAllListeners("data");
      launcher.off("close", onClose).off("error", reject);
      if (signal?.aborted) reject(signal.reason);
      else resolve({ exitCode, stoppedBy, peakBytes });
    };
    const onClose = (): void => settle(-1);
    // The report may overtake the last of the output.
    const settleIfWhole = (): void => {
      const [, exitCode, peakKb, printed] = (/^(\d+) (\d+) (\d+)\n$/.exec(report) ?? []).map(Number);
      if (printed !== size || launcher.killed) return;
      settle(exitCode ?? -1, 1024 * (peakKb ?? 0));
      idle.add(launcher);
    };
    launcher.on("close", onClose).on("error", reject);
    launcher.stdout.on("data", (bytes: Buffer) => {
      size += bytes.length;
      if (size > outputBytes) stop("output");
      else if (!onText(decoder.write(bytes))) stop("caller");
      if (report) settleIfWhole();
    });
    launcher.stderr.on("data", (bytes: Buffer) => {
      report += bytes;
      settleIfWhole();
    });
    launcher.stdin.write(`${words.length}\0${words.join("\0")}\0`);
  }).finally(() => {
    clearInterval(timer);
    signal?.removeEventListener("abort", end);
  });
}
