import { statSync } from "node:fs";
import { type Outline, outlineOf } from "../../../shared/task/outline.ts";
import { visibleFiles } from "../visible-files.ts";
import { readSource } from "./documents.ts";

/** The names of a source, and what it needs from other files. */
export interface SourceFacts extends Pick<Outline, "includes" | "code"> {
  /** Macros start with `. */
  declares: string[];
  uses: string[];
}

const MAX_FILES = 20_000;
/** A netlist would take longer to read than all the rest. */
const MAX_BYTES = 4 * 2 ** 20;
const LISTED_FOR_MS = 2000;

function factsOf(text: string): SourceFacts {
  const { declares, uses, includes, code } = outlineOf(text);
  const macros = [...code.matchAll(/`define\s+(\w+)/g)].map(([, name]) => `\`${name}`);
  return {
    ...{ includes, code },
    declares: [...declares.map(({ name }) => name), ...macros],
    uses: [...uses, ...new Set(code.match(/`\w+/g))],
  };
}

/** The sources and the task files below a folder. Each is read again only when it has changed. */
export class WorkspaceFiles {
  readonly #facts = new Map<string, { stamp: string; facts: SourceFacts }>();
  #listed?: { at: number; files: Promise<string[]> };

  constructor(private readonly root: string) {}

  /** `wanted` is a file that may be newer than the last look. */
  async list(wanted?: string): Promise<{ sources: string[]; tasks: string[] }> {
    const old = this.#listed;
    if (!old || Date.now() - old.at > LISTED_FOR_MS || (wanted && !(await old.files).includes(wanted)))
      this.#listed = { at: Date.now(), files: visibleFiles(this.root, ["*.{sv,svh,v,vh,svi,sva}", "task.{yaml,yml}"]) };
    const files = ((await this.#listed?.files) ?? []).slice(0, MAX_FILES);
    const isTask = (file: string): boolean => /\.ya?ml$/i.test(file);
    return { sources: files.filter((file) => !isTask(file)), tasks: files.filter(isTask) };
  }

  factsOf(file: string, overlay?: string): SourceFacts {
    const info = statSync(file, { throwIfNoEntry: false });
    const stamp = overlay ?? `${info?.mtimeMs} ${info?.size}`;
    let known = this.#facts.get(file);
    if (known?.stamp !== stamp) {
      known = { stamp, facts: factsOf(overlay ?? (info && info.size <= MAX_BYTES ? readSource(file) : "") ?? "") };
      this.#facts.set(file, known);
    }
    return known.facts;
  }
}
