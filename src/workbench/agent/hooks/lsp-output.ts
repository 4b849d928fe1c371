import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { DocumentSymbol, Hover, Location, MarkupContent } from "vscode-languageserver-protocol";
import { readSource } from "../lsp/documents.ts";
import type { Hooks, Surroundings } from "./hooks.ts";

const MAX_LINES = 50;

type Found = Partial<Location & Hover & DocumentSymbol & { location: Location }>;

/** OpenCode gives the protocol's JSON: a dozen lines for one place, which counts from 0 where the tool counts from 1. */
export function lspOutput({ folder }: Pick<Surroundings, "folder">): Hooks {
  function linesOf(found: Found, depth = 0): string[] | undefined {
    const { uri, range } = found.location ?? found;
    if (found.selectionRange) {
      const { line, character } = found.selectionRange.start;
      const inner = (found.children ?? []).flatMap((child) => linesOf(child, depth + 1) ?? []);
      return [`${" ".repeat(depth)}${found.name} ${line + 1}:${character + 1}`, ...inner];
    }
    if (found.contents) return (found.contents as MarkupContent).value?.split("\n");
    if (!uri?.startsWith("file:") || !range) return undefined;
    const [file, { line, character }] = [fileURLToPath(uri), range.start];
    const text = readSource(file)?.split("\n")[line]?.trim().slice(0, 160) ?? "";
    return [
      `${relative(folder, file).startsWith("..") ? file : relative(folder, file)}:${line + 1}:${character + 1}: ${text}`,
    ];
  }
  return {
    async "tool.execute.after"({ tool }, result) {
      if (tool !== "lsp" || !result.output?.startsWith("[")) return;
      const all = ((result.metadata?.result ?? []) as (Found | null)[]).filter((found) => found !== null);
      const lines = all.slice(0, MAX_LINES).map((found) => linesOf(found));
      if (lines.includes(undefined)) return;
      const left = all.length - MAX_LINES;
      result.output =
        [...lines.flat(), ...(left > 0 ? [`(${left} more)`] : [])].join("\n") ||
        "No name is at that line and character.";
    },
  };
}
