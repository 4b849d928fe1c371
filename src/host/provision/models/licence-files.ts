import { posix } from "node:path";
import { isScalar, isSeq, parseDocument } from "yaml";
import { Type } from "./manifest.ts";
import { type Intake, stageText } from "./stage.ts";
import type { Staged } from "./store.ts";

export const MAX_LICENCE_BYTES = 1 << 20;
const CARD = "README.md";

/** LICENSE, COPYING.md, LICENSE-MIT and the like, but no source file that is so named. */
export function isLicenceFile(path: string): boolean {
  const name = posix.basename(path);
  return (
    /^((un)?licen[sc]e|copying)([-_.][\w.-]*)?$/i.test(name) &&
    !/\.(go|c|cc|h|py|sh|js|json|ya?ml|s?vh?|pdf)$/i.test(name)
  );
}

/** The names in the `license` field of a card or a GGUF header. With "other", a second field has the name. */
export function licenceName(licence: unknown, otherName: unknown): string[] {
  const names = (value: unknown) => [value].flat().flatMap((each) => (typeof each === "string" && each.trim()) || []);
  const all = names(licence ?? otherName).flatMap((name) => (name === "other" ? names(otherName) : name));
  return all.filter((name) => name !== "unknown");
}

/** What the front matter of a model card states. */
export function licencesInCard(card: string): string[] {
  const [, front = ""] = /^\uFEFF?\s*---[ \t]*\r?\n(.*?)\r?\n---/s.exec(card) ?? [];
  const document = parseDocument(front);
  const field = (key: string): unknown => {
    const node = document.get(key);
    return isSeq(node) ? node.items.map((item) => isScalar(item) && item.value) : node;
  };
  return document.errors.length > 0 ? [] : licenceName(field("license"), field("license_name"));
}

/** Ollama's licence layers, from the card and the licence files among a repository's files, so that they travel. */
export async function licenceLayers<File extends { label: string; bytes: number }>(
  intake: Intake,
  files: File[],
  read: (file: File) => Promise<string>,
): Promise<Staged[]> {
  const texts: string[] = [];
  for (const file of files.toSorted((a, b) => (a.label < b.label ? -1 : 1))) {
    if (file.bytes > MAX_LICENCE_BYTES || file.label.includes("/")) continue;
    if (file.label === CARD) texts.push(...licencesInCard(await read(file)));
    else if (isLicenceFile(file.label)) texts.push(await read(file));
  }
  return Promise.all(
    [...new Set(texts)].filter((text) => text.trim()).map((text) => stageText(intake, text, Type.licence)),
  );
}
