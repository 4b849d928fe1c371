import { spawn } from "node:child_process";
import { stripVTControlCharacters } from "node:util";

const KEPT_CHARACTERS = 64 * 1024;
const GRACE_MS = 5000;

export interface ChildOptions {
  cwd: string;
  /** Added to this process's variables. */
  env?: Record<string, string>;
  onOutput?: (chunk: Buffer) => void;
}

export interface Child {
  /** The exit code, or null after a signal or a failure to start. */
  exited: Promise<number | null>;
  running(): boolean;
  /** The end of what it printed, without colour codes. */
  output(): string;
  type(text: string): void;
  closeInput(): void;
  /** Ends its whole process group: politely, then by force. */
  stop(): Promise<void>;
}

export function startChild(command: string, args: string[], { cwd, env, onOutput }: ChildOptions): Child {
  // OpenCode takes its folder from PWD.
  const child = spawn(command, args, { cwd, env: { ...process.env, PWD: cwd, ...env }, detached: true });
  let output = "";
  let running = true;
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk: Buffer) => {
      output = (output + chunk).slice(-KEPT_CHARACTERS);
      onOutput?.(chunk);
    });
  }
  child.stdin.on("error", () => {});
  const exited = new Promise<number | null>((resolve) => {
    child.on("close", resolve);
    // A grandchild may hold the pipes open.
    child.on("exit", (code) => setTimeout(resolve, 500, code).unref());
    child.on("error", (error) => {
      output += error.message;
      resolve(null);
    });
  }).finally(() => {
    running = false;
  });
  const signal = (name: NodeJS.Signals) => {
    try {
      if (child.pid) process.kill(-child.pid, name);
    } catch {
      // The group has already ended.
    }
  };
  return {
    exited,
    running: () => running,
    output: () => stripVTControlCharacters(output).trim(),
    type: (text) => void child.stdin.write(text),
    closeInput: () => void child.stdin.end(),
    async stop() {
      if (!running) return;
      signal("SIGTERM");
      const force = setTimeout(signal, GRACE_MS, "SIGKILL");
      await exited;
      clearTimeout(force);
      signal("SIGKILL");
    },
  };
}
