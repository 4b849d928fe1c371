import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { join } from "node:path";
import pLimit from "p-limit";
import type { Diagnostic, DocumentSymbol, Position, Range } from "vscode-languageserver-protocol";
import { IMAGE } from "../../../shared/policy/image.ts";
import { readLines } from "../../../shared/text/lines.ts";

/** What slang compiles as one unit. Paths are absolute. */
export interface SlangSources {
  files: string[];
  include: string[];
  defines: string[];
  /** Only a task has these. */
  top?: string;
  parameters: string[];
}

export interface FileRange {
  file: string;
  range: Range;
}

interface Answers {
  diagnostics: Record<string, Diagnostic[]>;
  definition: FileRange[] | null;
  references: FileRange[] | null;
  hover: { code: string; facts: string[] } | null;
  /** For each of the files, read alone. */
  symbols: DocumentSymbol[][];
}

export interface SlangQuestion {
  sources: SlangSources;
  /** The text of each file that an editor has changed and not saved. */
  overlays: Record<string, string>;
  file?: string;
  position?: Position;
  includeDeclaration?: boolean;
}

const ANSWER_WITHIN_MS = 60_000;

/** images/workbench/share/slang_worker, in a process of its own: half-typed code may crash slang, or never elaborate. */
export class SlangWorker {
  readonly #inTurn = pLimit(1);
  #running?: { child: ChildProcessWithoutNullStreams; lines: AsyncGenerator<string>; said: string };

  ask<Kind extends keyof Answers>(ask: Kind, question: SlangQuestion): Promise<Answers[Kind]> {
    return this.#inTurn(async () => {
      const running = this.start();
      const timer = setTimeout(() => running.child.kill("SIGKILL"), ANSWER_WITHIN_MS);
      running.child.stdin.write(`${JSON.stringify({ ask, ...question })}\n`);
      const { value } = await running.lines.next().finally(() => clearTimeout(timer));
      if (!value) {
        this.stop();
        throw new Error(`slang stopped, or took over a minute. ${running.said.trim().split("\n").at(-1)}`);
      }
      const { answer, error } = JSON.parse(value);
      if (error) throw new Error(`slang could not read the sources: ${error}`);
      return answer;
    });
  }

  start() {
    if (this.#running) return this.#running;
    const env = { ...process.env, PYTHONPATH: IMAGE.ownPython, PYTHONUTF8: "1" };
    const child = spawn(IMAGE.python, ["-B", join(IMAGE.share, "slang_worker")], { cwd: "/", env });
    const running = { child, lines: readLines(child.stdout), said: "" };
    child.stdin.on("error", () => {});
    child.stderr.on("data", (bytes) => (running.said = `${running.said}${bytes}`.slice(-2000)));
    this.#running = running;
    return running;
  }

  stop(): void {
    this.#running?.child.kill("SIGKILL");
    this.#running = undefined;
  }
}
