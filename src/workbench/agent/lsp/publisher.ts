import { setTimeout as sleep } from "node:timers/promises";
import { type Diagnostic, DiagnosticSeverity } from "vscode-languageserver-protocol";
import { messageOf } from "../../../shared/error.ts";
import type { OpenDocuments } from "./documents.ts";
import type { SourceProject } from "./project.ts";
import type { SlangWorker } from "./slang-worker.ts";

/** Keys that come faster than this are one edit. */
const TYPING_MS = 30;
const MAX_SHOWN = 200;

/** Keeps a client's diagnostics current: those of every file of a task, and of each open file that has no task. */
export class DiagnosticsPublisher {
  readonly #shown = new Map<string, string>();
  /** A client waits for word of these, even if nothing has changed. */
  readonly #touched = new Set<string>();
  #isWanted = false;
  #isWorking = false;

  constructor(
    private readonly documents: OpenDocuments,
    private readonly project: SourceProject,
    private readonly worker: SlangWorker,
    private readonly send: (file: string, diagnostics: Diagnostic[], version?: number) => void,
  ) {}

  async refresh(file?: string): Promise<void> {
    if (file) this.#touched.add(file);
    this.#isWanted = true;
    if (this.#isWorking) return;
    this.#isWorking = true;
    while (this.#isWanted) {
      await sleep(TYPING_MS);
      this.#isWanted = false;
      await this.#pass();
    }
    this.#isWorking = false;
  }

  async #pass(): Promise<void> {
    const { documents } = this;
    const done = new Set<string>();
    for (const file of new Set([...this.#touched, ...documents.files])) {
      if (done.has(file) || documents.versionOf(file) === undefined) continue;
      const versions = new Map(documents.files.map((each) => [each, documents.versionOf(each)]));
      const found = await this.#diagnose(file);
      // The file that was touched goes last, since a client reads them all once it has heard of that one.
      for (const each of [...found.keys()].filter((other) => other !== file && !done.has(other)).concat(file)) {
        if (versions.get(each) !== documents.versionOf(each)) continue;
        done.add(each);
        this.#show(each, found.get(each) ?? [], versions.get(each));
      }
      if (this.#isWanted) return;
    }
    for (const file of this.#shown.keys()) if (!done.has(file)) this.#show(file, []);
  }

  /** For each file that this one's compile speaks for. */
  async #diagnose(file: string): Promise<Map<string, Diagnostic[]>> {
    try {
      const sources = await this.project.sourcesFor(file);
      const found = await this.worker.ask("diagnostics", { sources, overlays: this.documents.overlays });
      const files = sources.top === undefined ? [file] : [...sources.files, ...Object.keys(found)];
      // A library is not the user's to mend.
      const own = files.filter((each) => !each.startsWith("/opt/libraries/"));
      return new Map(own.map((each) => [each, found[each]?.slice(0, MAX_SHOWN) ?? []]));
    } catch (error) {
      const start = { line: 0, character: 0 };
      const message = `This file was not checked. ${messageOf(error)}`;
      return new Map([[file, [{ range: { start, end: start }, severity: DiagnosticSeverity.Warning, message }]]]);
    }
  }

  #show(file: string, diagnostics: Diagnostic[], version?: number): void {
    const text = JSON.stringify(diagnostics);
    if (this.#touched.delete(file) || text !== (this.#shown.get(file) ?? "[]")) this.send(file, diagnostics, version);
    if (diagnostics.length > 0) this.#shown.set(file, text);
    else this.#shown.delete(file);
  }
}
