import { setTimeout as sleep } from "node:timers/promises";
import xterm from "@xterm/headless";
import { type Child, type ChildOptions, startChild } from "../agent/opencode/child.ts";

export interface Screen {
  text(): string;
  /** How many text colours the first line that contains `text` has, within that text. */
  colours(text: string): number;
}

export interface TerminalChild extends Child {
  /** Waits until `problem` finds none on the screen. Otherwise it throws the last one found. */
  until(problem: (screen: Screen) => string | undefined, signal: AbortSignal): Promise<void>;
}

const COLUMNS = 110;
const ROWS = 200;

/** Runs a shell line on a real pty, and keeps the screen as a user would see it. */
export function startTerminal(line: string, { cwd, env }: ChildOptions): TerminalChild {
  const terminal = new xterm.Terminal({ cols: COLUMNS, rows: ROWS, allowProposedApi: true, logLevel: "off" });
  const child = startChild("script", ["-qfec", `stty cols ${COLUMNS} rows ${ROWS}; exec ${line}`, "/dev/null"], {
    cwd,
    env: { ...env, SHELL: "/bin/sh", TERM: "xterm-256color", COLORTERM: "truecolor" },
    onOutput: (chunk) => terminal.write(chunk),
  });
  // Answers to the program's questions about its terminal.
  terminal.onData(child.type);

  const lines = () => Array.from({ length: ROWS }, (_, row) => terminal.buffer.active.getLine(row) ?? []).flat();
  const screen: Screen = {
    text: () =>
      lines()
        .map((row) => row.translateToString(true))
        .join("\n"),
    colours(text) {
      const row = lines().find((row) => row.translateToString().includes(text));
      const start = row?.translateToString().indexOf(text) ?? 0;
      return new Set(
        [...text].flatMap((char, at) => (char === " " ? [] : (row?.getCell(start + at)?.getFgColor() ?? []))),
      ).size;
    },
  };
  return {
    ...child,
    async until(problem, signal) {
      for (let found = problem(screen); found; found = problem(screen)) {
        if (!child.running()) throw new Error(`The program ended: ${screen.text().replace(/\s+/g, " ").slice(-400)}`);
        if (signal.aborted) throw new Error(found);
        await sleep(200);
      }
    },
  };
}
