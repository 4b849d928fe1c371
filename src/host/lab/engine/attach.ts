import { randomUUID } from "node:crypto";
import type Dockerode from "dockerode";
import { containerBox, exitCodeOf, outputEnds, startExec } from "./container-box.ts";

export interface Terminal {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
  env: NodeJS.ProcessEnv;
}

/** Engines cannot signal a command that they started with exec, so it is found by a mark in its environment. */
const END_MARKED = `for p in /proc/[0-9]*; do grep -qzxF "AIRLAB_COMMAND=$1" $p/environ 2>/dev/null && kill -HUP \${p#/proc/}; done`;

/** Runs a command with the user's own input and output, on a pty if they are a terminal. Returns its exit code. */
export async function attach(
  container: Dockerode.Container,
  command: string[],
  cwd: string,
  terminal: Terminal,
  signal: AbortSignal,
): Promise<number> {
  const { stdin, stdout, stderr } = terminal;
  const tty = Boolean(stdin.isTTY && stdout.isTTY);
  const mark = randomUUID();
  const colours: Record<string, string> = tty
    ? { TERM: "xterm-256color", COLORTERM: terminal.env.COLORTERM ?? "" }
    : {};
  // The engine can size a pty only after the command has started, too late for one that reads the size once.
  const sized =
    tty && stdout.rows ? ["sh", "-c", `stty rows ${stdout.rows} cols ${stdout.columns}; exec "$@"`, "sh"] : [];
  const env = { ...colours, AIRLAB_COMMAND: mark };
  const { exec, stream } = await startExec(container, [...sized, ...command], { cwd, env, hasInput: true, tty });
  const resize = () => void exec.resize({ h: stdout.rows, w: stdout.columns }).catch(() => {});
  if (tty) {
    stdin.setRawMode(true);
    stdout.on("resize", resize);
    stream.pipe(stdout, { end: false });
  } else {
    container.modem.demuxStream(stream, stdout, stderr);
    // dockerode's demultiplexer ignores a slow reader, and would buffer all the output.
    stream.on("data", () => {
      const full = [stdout, stderr].find((output) => output.writableNeedDrain);
      if (full) stream.pause() && full.once("drain", () => stream.resume());
    });
  }
  stdin.pipe(stream);
  try {
    if (await outputEnds(stream, signal)) return await exitCodeOf(exec);
    await containerBox(container, AbortSignal.timeout(10_000)).run(["sh", "-c", END_MARKED, "sh", mark]);
    throw signal.reason;
  } finally {
    stdout.off("resize", resize);
    if (tty) stdin.setRawMode(false);
    stdin.unpipe(stream).destroy();
  }
}
