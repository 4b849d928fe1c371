import { readFileSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { isFile } from "../../../shared/task/paths.ts";
import type { ToolArgs } from "./hooks.ts";

/** What a tool call does to one file. */
export interface Change {
  /** Absolute, with links followed. */
  file: string;
  /** The text that it puts in. */
  added: string;
  /** It replaces or removes the file, whatever that holds. */
  isWhole: boolean;
}

export function realPath(folder: string, path: string): string {
  const file = resolve(folder, path);
  return isFile(file) ? realpathSync(file) : file;
}

export const contentOf = (file: string): string | undefined => (isFile(file) ? readFileSync(file, "utf8") : undefined);

/** The changes in a call of edit, write or apply_patch. Other tools have none. */
export function changesOf(folder: string, tool: string, args: ToolArgs): Change[] {
  if (tool === "apply_patch") return inPatch(folder, String(args.patchText));
  if ((tool !== "edit" && tool !== "write") || typeof args.filePath !== "string") return [];
  const isWhole = tool === "write";
  return [{ file: realPath(folder, args.filePath), added: String(isWhole ? args.content : args.newString), isWhole }];
}

function inPatch(folder: string, patch: string): Change[] {
  const changes: Change[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const [, verb, path] = /^\s*\*\*\* (Add File|Update File|Delete File|Move to):(.*)$/.exec(line) ?? [];
    const last = changes.at(-1);
    if (path) changes.push({ file: realPath(folder, path.trim()), added: "", isWhole: verb !== "Update File" });
    else if (last && line.startsWith("+")) last.added += `${line.slice(1)}\n`;
  }
  return changes;
}
