import { lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";

/** A copy of a task's files, for one run at a time. Staging costs more than a short run, so a clean one is used again. */
export class RunFolder {
  /** Stands for / of the user's machine, so that paths that climb out of the task's folder work. */
  readonly root: string;
  readonly cwd: string;
  /** Whether each staged path is a file. */
  readonly #staged = new Map<string, boolean>();

  constructor(
    scratch: string,
    private readonly snapshot: TaskSnapshot,
  ) {
    const { files, folders } = snapshot;
    this.root = mkdtempSync(join(scratch, "run-"));
    this.cwd = this.copyOf(".");
    for (const name of [".", ...folders, ...[...files.keys()].map(dirname)]) {
      let folder = this.copyOf(name);
      if (!this.#staged.has(folder)) mkdirSync(folder, { recursive: true });
      for (; folder.length > this.root.length; folder = dirname(folder)) this.#staged.set(folder, false);
    }
    for (const [name, bytes] of files) {
      const file = this.copyOf(name);
      writeFileSync(file, withoutBom(bytes));
      // Any write then shows, however soon it comes.
      utimesSync(file, 0, 0);
      this.#staged.set(file, true);
    }
  }

  copyOf = (path: string): string => join(this.root, resolve(this.snapshot.task.folder, path));

  /** Shows `take` each file that the run wrote, and removes what is new. False if the rest is not as it was. */
  sweep(take: (file: string) => void): boolean {
    let intact = 0;
    const walk = (folder: string): void => {
      for (const entry of readdirSync(folder, { withFileTypes: true })) {
        const path = join(folder, entry.name);
        const wasFile = this.#staged.get(path);
        if (entry.isDirectory()) walk(path);
        if (wasFile ? entry.isFile() && lstatSync(path).mtimeMs === 0 : wasFile === false && entry.isDirectory()) {
          intact++;
          continue;
        }
        if (entry.isFile()) take(path);
        rmSync(path, { recursive: true, force: true });
      }
    };
    walk(this.root);
    return intact === this.#staged.size;
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true });
  }
}

/** Neither simulator can read a memory file that starts with a byte-order mark. */
export function withoutBom(bytes: Buffer): Buffer {
  return bytes.subarray(0, 3).equals(Buffer.from("\uFEFF")) && !bytes.includes(0) ? bytes.subarray(3) : bytes;
}
