import { type StructuredPatchHunk, structuredPatch } from "diff";
import type { TaskSnapshot } from "../task/snapshot.ts";
import { fromRoot } from "./layout.ts";
import type { Edits } from "./worker.ts";

/** Beyond this many changed lines, the search takes quadratic time, so the whole file is replaced. */
const MAX_EDIT_LENGTH = 2000;

/** The edits as a unified diff, for `patch -p1` in the task's root. Empty if there are none. */
export function patchOf(snapshot: TaskSnapshot, edits: Edits): string {
  const lines = [...edits].flatMap(([path, content]) => {
    const [before, after] = [snapshot.files.get(path)?.toString() ?? "", content.toString()];
    const options = { context: 3, maxEditLength: MAX_EDIT_LENGTH };
    const hunks = structuredPatch("", "", before, after, "", "", options)?.hunks ?? [wholeFile(before, after)];
    // The tab ends a name that has spaces.
    const name = `${fromRoot(snapshot, path)}\t`;
    return [`--- a/${name}`, `+++ b/${name}`, ...hunks.flatMap((hunk) => [rangeOf(hunk), ...hunk.lines])];
  });
  return lines.map((line) => `${line}\n`).join("");
}

function rangeOf({ oldStart, oldLines, newStart, newLines }: StructuredPatchHunk): string {
  return `@@ -${oldLines ? oldStart : oldStart - 1},${oldLines} +${newLines ? newStart : newStart - 1},${newLines} @@`;
}

function wholeFile(before: string, after: string): StructuredPatchHunk {
  const [old = [], made = []] = [before, after].map((text): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? []);
  const signed = (sign: string) => (line: string) =>
    line.endsWith("\n") ? sign + line.slice(0, -1) : [sign + line, "\\ No newline at end of file"];
  const lines = [...old.flatMap(signed("-")), ...made.flatMap(signed("+"))];
  return { oldStart: 1, oldLines: old.length, newStart: 1, newLines: made.length, lines };
}
