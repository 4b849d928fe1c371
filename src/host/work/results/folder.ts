import { randomUUID } from "node:crypto";
import { closeSync, constants, existsSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { FilePiece } from "../../../shared/check/kept-file.ts";
import { AirlabError, badInput, messageOf } from "../../../shared/error.ts";
import { RESULTS_MARK } from "../../../shared/task/paths.ts";
import { printable } from "../../../shared/text/printable.ts";
import type { Home } from "../../home.ts";
import { Exposure } from "../../lab/approval/exposure.ts";
import { realPathOf } from "../../system/real-path.ts";

export const RESULT_FILES = { json: "results.json", junit: "junit.xml", html: "report.html" } as const;
export const COVERAGE_FILES = { coverage: "coverage.dat", lcov: "coverage.info" } as const;
const REPORTS = [...Object.values(RESULT_FILES), ...Object.values(COVERAGE_FILES)];
const { O_WRONLY, O_APPEND, O_CREAT, O_NOFOLLOW } = constants;

/**
 * Where the results of `check` or `regress` go. The lab chooses names in it, and it may lie in a workspace, so no path
 * may leave it and no link in it is followed.
 */
export class ResultsFolder {
  /** `path` has no links, and has been claimed. */
  constructor(readonly path: string) {}

  /** airlab replaces its own files there, so it takes no folder that has a user's under those names. */
  static claim(home: Home, given: string): ResultsFolder {
    const remedy = "Give --out another folder.";
    const [workspace] = new Exposure(home).ofLinks(given);
    if (workspace)
      throw badInput(printable(`${given} leads through a link that the lab of ${workspace} could have made.`), remedy);
    const folder = new ResultsFolder(realPathOf(given));
    const has = (name: string): boolean => existsSync(join(folder.path, name));
    const taken = ["runs", ...REPORTS].find(has);
    if (taken && !has(RESULTS_MARK))
      throw badInput(printable(`${given} has a "${taken}" that airlab did not write.`), remedy);
    try {
      mkdirSync(folder.path, { recursive: true });
      if (!has(RESULTS_MARK)) closeSync(openSync(join(folder.path, RESULTS_MARK), O_CREAT | O_NOFOLLOW));
    } catch (error) {
      throw badInput(printable(`The results cannot go in ${given}: ${messageOf(error)}`), remedy);
    }
    return folder;
  }

  /** So that no earlier verdict can be taken for this one's. */
  removeReports(): void {
    for (const name of REPORTS) this.remove(name);
  }

  remove(name: string): void {
    rmSync(this.#placeOf(name), { recursive: true, force: true });
  }

  write(name: string, content: string | Buffer): string {
    const path = this.#placeOf(name);
    mkdirSync(dirname(path), { recursive: true });
    // Shards may write one name at once.
    const draft = join(dirname(path), `.${randomUUID()}`);
    writeFileSync(draft, content, { flag: "wx" });
    renameSync(draft, path);
    return path;
  }

  keep({ file, data, isFirst }: FilePiece): void {
    const bytes = Buffer.from(data, "base64");
    if (isFirst) return void this.write(file, bytes);
    const handle = openSync(this.#placeOf(file), O_WRONLY | O_APPEND | O_NOFOLLOW);
    writeFileSync(handle, bytes);
    closeSync(handle);
  }

  pathOf(name: string): string {
    if (name.split("/").some((part) => /^\.{0,2}$|\0/.test(part)))
      throw new AirlabError(printable(`The lab named a file outside the results: ${name}`), "Run `airlab build`.");
    return join(this.path, name);
  }

  #placeOf(name: string): string {
    const path = this.pathOf(name);
    if (realPathOf(dirname(path)) === dirname(path)) return path;
    throw badInput(printable(`${dirname(path)} leads through a link.`), "Remove it, or give --out another folder.");
  }
}
