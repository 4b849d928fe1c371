import { isUtf8 } from "node:buffer";
import { lstatSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { fromRoot } from "../../../shared/solve/layout.ts";
import type { Collected, Edits } from "../../../shared/solve/worker.ts";
import type { Task } from "../../../shared/task/schema.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";

const MAX_GROWTH_BYTES = 2 ** 20;

/** The agent's copy of a task. It is handled only inside the lab, where a link cannot lead to the user's files. */
export class WorkingCopy {
  /** Where its task.yaml is. */
  readonly folder: string;
  /** What each file should hold: the original, or for an editable one its last usable content. */
  readonly #expected: Map<string, Buffer>;

  constructor(
    root: string,
    private readonly snapshot: TaskSnapshot,
  ) {
    const { task, files, folders } = snapshot;
    this.folder = join(realpathSync(root), fromRoot(snapshot, "."));
    this.#expected = new Map([...files, ["task.yaml", Buffer.from(taskText(task, files))]]);
    for (const path of [".", ...folders, ...task.include]) mkdirSync(join(this.folder, path), { recursive: true });
    for (const [path, content] of this.#expected) this.#put(path, content);
  }

  /** Gives an editable file new text. It keeps its byte order mark. */
  write(path: string, text: string): void {
    const hasMark = this.snapshot.files.get(path)?.toString().startsWith("\uFEFF");
    this.#put(path, Buffer.from(hasMark ? `\uFEFF${text}` : text));
  }

  reset(): void {
    for (const path of this.snapshot.task.edit) this.#put(path, this.snapshot.files.get(path) ?? Buffer.alloc(0));
    this.collect();
  }

  /** Takes the editable files, and puts back every other one that has changed. */
  collect(): Collected {
    const edits: Edits = new Map();
    const restored: string[] = [];
    for (const [path, expected] of this.#expected) {
      const original = this.snapshot.task.edit.includes(path) ? this.snapshot.files.get(path) : undefined;
      const found = this.#read(path, 2 * (original ?? expected).length + MAX_GROWTH_BYTES);
      const content = original && found && isUtf8(found) ? found : expected;
      if (!found?.equals(content)) {
        restored.push(path);
        try {
          this.#put(path, content);
        } catch {
          // Only the agent's own view stays wrong: the judge is given the original.
        }
      }
      this.#expected.set(path, content);
      const edited = original && withEndingsOf(original, content);
      if (edited && !edited.equals(original)) edits.set(path, edited);
    }
    return { edits, restored };
  }

  /** Undefined unless it is a regular file, reached through no link. */
  #read(path: string, maxBytes: number): Buffer | undefined {
    const file = join(this.folder, path);
    try {
      const info = lstatSync(file);
      return info.isFile() && info.size <= maxBytes && realpathSync(file) === file ? readFileSync(file) : undefined;
    } catch {
      return undefined;
    }
  }

  #put(path: string, content: Buffer): void {
    const file = join(this.folder, path);
    rmSync(file, { recursive: true, force: true });
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
}

/** A model writes LF, which would change every line of a file saved with CRLF. */
function withEndingsOf(original: Buffer, content: Buffer): Buffer {
  const isCrlf = original.includes("\r\n") && !/(?<!\r)\n/.test(original.toString());
  return isCrlf ? Buffer.from(content.toString().replace(/\r?\n/g, "\r\n")) : content;
}

/** The task as it was resolved, so that it needs none of the user's file lists or absolute paths. */
function taskText(
  { folder: _, finish, data, dpi, cocotb, onDemand: __, notes: ___, ...rest }: Task,
  files: TaskSnapshot["files"],
): string {
  const names = [...files.keys()];
  const task = {
    ...rest,
    testbench: [...rest.testbench, ...dpi, ...cocotb],
    flags: Object.values(rest.flags).flat().length > 0 ? rest.flags : [],
    data: data.filter((path) => path === "." || names.some((name) => `${name}/`.startsWith(`${path}/`))),
    finish: finish && `${finish.file}:${finish.line}`,
  };
  const isEmpty = (value: unknown): boolean => typeof value === "object" && Object.keys(value ?? {}).length === 0;
  return stringify(Object.fromEntries(Object.entries(task).filter(([, value]) => !isEmpty(value))));
}
