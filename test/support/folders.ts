import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { asset } from "../../src/host/assets.ts";

/** A folder with these files, removed when the current test ends. */
export function folderWith(files = {}, name = "airlab-") {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), name)));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** A copy of the default lab. `edits` maps a file's name to a function of its text. */
export function labFolder(edits = {}) {
  const files = ["lab.yaml", "lab.lock.json", "compose.yaml"].map((name) => {
    const text = readFileSync(asset(name), "utf8");
    return [name, edits[name]?.(text) ?? text];
  });
  return folderWith(Object.fromEntries(files));
}

export const read = (...path) => readFileSync(join(...path), "utf8");

export const filesIn = (folder) => Object.fromEntries(readdirSync(folder).map((name) => [name, read(folder, name)]));
