import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { type Outline, outlineOf } from "../../../shared/task/outline.ts";
import { isFile } from "../../../shared/task/paths.ts";
import { printable } from "../../../shared/text/printable.ts";

const MAX_ENTRIES = 200_000;
const MAX_BYTES = 2 ** 23;
/** Bender keeps a project's dependencies in a hidden folder. */
const PASSED_OVER = /^(\.(?!bender$).*|node_modules|obj_dir|sim_build|__pycache__|venv|site-packages)$/;

/** The files round a task's folder, read as text. Nothing in them is run. */
export class Project {
  readonly files: string[] = [];
  private readonly roots: string[];
  private readonly outlines = new Map<string, Outline>();
  private readonly declarers = new Map<string, string[]>();

  /** It covers the Git repository that holds `folder`, or else just that, and `more`. */
  constructor(
    readonly folder: string,
    more: string[],
  ) {
    this.roots = [repositoryOf(folder) ?? folder, ...more];
    const folders = new Set(this.roots);
    let entries = 0;
    for (const parent of folders) {
      for (const entry of readdirSync(parent, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
        const path = join(parent, entry.name);
        if (++entries > MAX_ENTRIES)
          throw badInput(
            `${printable(this.roots.join(", "))} has over ${MAX_ENTRIES} files.`,
            "Write task.yaml by hand.",
          );
        if (PASSED_OVER.test(entry.name)) continue;
        if (entry.isDirectory()) folders.add(path);
        else if (entry.isFile() || (isFile(path) && this.roots.some((root) => isInside(root, realpathSync(path)))))
          this.files.push(path);
      }
    }
    for (const file of this.named(/\.(s?vh?|sva)$/i)) this.declare(file);
  }

  named(pattern: RegExp): string[] {
    return this.files.filter((file) => pattern.test(file));
  }

  /** Empty if it is too large to be a source that someone wrote. */
  text(file: string): string {
    return statSync(file).size > MAX_BYTES ? "" : new TextDecoder().decode(readFileSync(file));
  }

  outline(file: string): Outline {
    if (!this.outlines.has(file)) this.outlines.set(file, outlineOf(this.text(file)));
    return this.outlines.get(file) as Outline;
  }

  /** Lets a file from elsewhere provide modules too. */
  declare(file: string): void {
    if (this.outlines.has(file)) return;
    for (const { name } of this.outline(file).declares) this.declarers.set(name, [...this.declaring(name), file]);
  }

  declaring(name: string): string[] {
    return this.declarers.get(name) ?? [];
  }

  /** A path from the top of the project that has it. That of another project starts with its name. */
  pathOf(file: string): string {
    const root = this.roots.find((each) => isInside(each, file)) ?? this.folder;
    return relative(root === this.roots[0] ? root : dirname(root), file);
  }
}

function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

/** Of several files that would do, the one that is fewest steps from `folder`. */
export function nearest(files: string[], folder: string): string | undefined {
  const steps = (file: string): number => relative(folder, file).split("/").length;
  return files.toSorted((a, b) => steps(a) - steps(b))[0];
}
