import { type Duplex, Readable, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type Dockerode from "dockerode";
import type { Box, RunOptions, RunResult } from "./box.ts";
import { unframe } from "./unframe.ts";

const KEPT_BYTES = 16_000_000;

/** Runs commands in a container. Ctrl-C stops the waiting; the command ends with its container. */
export function containerBox(container: Dockerode.Container, signal: AbortSignal): Box {
  return { run: (command, options = {}) => run(container, command, options, signal) };
}

async function run(
  container: Dockerode.Container,
  command: string[],
  options: RunOptions,
  signal: AbortSignal,
): Promise<RunResult> {
  signal.throwIfAborted();
  const { input, onOutput, timeoutMs } = options;
  const { exec, stream } = await startExec(container, command, { ...options, hasInput: input !== undefined });
  const [stdout, stderr] = (["stdout", "stderr"] as const).map(
    (name) => new Tail((chunk) => onOutput?.(chunk, name), name === "stderr" || !options.isStreamed),
  ) as [Tail, Tail];
  unframe(container, stream, stdout, stderr);
  if (input !== undefined) (typeof input === "string" ? Readable.from([input]) : input).pipe(stream);

  const timeout = timeoutMs === undefined ? [] : [AbortSignal.timeout(timeoutMs)];
  const timedOut = !(await outputEnds(stream, AbortSignal.any([signal, ...timeout])));
  signal.throwIfAborted();
  return { exitCode: timedOut ? -1 : await exitCodeOf(exec), stdout: stdout.text(), stderr: stderr.text(), timedOut };
}

export async function startExec(
  container: Dockerode.Container,
  command: string[],
  { cwd, env = {}, hasInput, tty = false }: Pick<RunOptions, "cwd" | "env"> & { hasInput: boolean; tty?: boolean },
): Promise<{ exec: Dockerode.Exec; stream: Duplex }> {
  const exec = await container.exec({
    Cmd: command,
    Env: Object.entries(env).map(([name, value]) => `${name}=${value}`),
    WorkingDir: cwd,
    AttachStdin: hasInput,
    AttachStdout: true,
    AttachStderr: true,
    Tty: tty,
    // The default, Ctrl-P Ctrl-Q, would swallow OpenCode's Ctrl-P.
    ...(tty && { DetachKeys: "ctrl-^,ctrl-\\,ctrl-^" }),
  });
  return { exec, stream: await exec.start({ hijack: true, stdin: true, Tty: tty }) };
}

/** Waits for the end of a command's output. False if `signal` came first. */
export async function outputEnds(stream: Duplex, signal: AbortSignal): Promise<boolean> {
  // A command that ends without reading its input resets the connection, which is an end too.
  await finished(stream, { writable: false, signal }).catch(() => {});
  stream.on("error", () => {}).destroy();
  return !signal.aborted;
}

/** The engine may learn the code a moment after the output ends. Never knowing it is -1, not success. */
export async function exitCodeOf(exec: Dockerode.Exec): Promise<number> {
  for (let tries = 0; tries < 400; tries++) {
    const { Running, ExitCode } = await exec.inspect();
    if (!Running && ExitCode !== null) return ExitCode;
    await sleep(25);
  }
  return -1;
}

/** Keeps the end of what is written to it. */
class Tail extends Writable {
  private readonly chunks: Buffer[] = [];
  private bytes = 0;

  constructor(
    private readonly onChunk: (chunk: Buffer) => void,
    private readonly keeps: boolean,
  ) {
    super();
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.onChunk(chunk);
    if (!this.keeps) return void done();
    this.chunks.push(chunk);
    this.bytes += chunk.length;
    if (this.bytes > 2 * KEPT_BYTES) {
      this.chunks.splice(0, this.chunks.length, Buffer.concat(this.chunks).subarray(-KEPT_BYTES));
      this.bytes = KEPT_BYTES;
    }
    done();
  }

  text(): string {
    return Buffer.concat(this.chunks).subarray(-KEPT_BYTES).toString();
  }
}
