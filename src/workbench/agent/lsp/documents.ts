import { readFileSync } from "node:fs";
import { isFile } from "../../../shared/task/paths.ts";

export const readSource = (file: string): string | undefined =>
  isFile(file) ? new TextDecoder().decode(readFileSync(file)) : undefined;

const plain = (text?: string): string | undefined => text?.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

/**
 * The files that a client has open. Only text that differs from the disk's is kept: OpenCode never closes a file, and
 * says nothing when a shell command changes one.
 */
export class OpenDocuments {
  readonly #open = new Map<string, { version: number; unsaved?: string }>();

  set(file: string, version: number, text: string): void {
    this.#open.set(file, { version, unsaved: text });
    this.settle(file);
  }

  /** After a save. */
  settle(file: string): void {
    const document = this.#open.get(file);
    if (document && plain(document.unsaved) === plain(readSource(file))) document.unsaved = undefined;
  }

  close(file: string): void {
    this.#open.delete(file);
  }

  get files(): string[] {
    return [...this.#open.keys()];
  }

  versionOf(file: string): number | undefined {
    return this.#open.get(file)?.version;
  }

  get overlays(): Record<string, string> {
    return Object.fromEntries(
      [...this.#open].flatMap(([file, { unsaved }]) => (unsaved === undefined ? [] : [[file, unsaved]])),
    );
  }
}
