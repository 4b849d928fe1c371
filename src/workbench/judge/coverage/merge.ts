import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { COVERAGE_HEADER, formatFields, parseRecord } from "../../../shared/check/coverage.ts";
import type { Keeper } from "../../../shared/check/kept-file.ts";
import { AirlabError } from "../../../shared/error.ts";
import { runTool } from "../run/confined.ts";
import { keepBytes, keepFile } from "../run/keep.ts";

const BATCH_FILES = 500;
const BATCH_BYTES = 64 * 2 ** 20;
const IS_LINE = /\p{Cc}t\p{Cc}(line|branch)\p{Cc}/u;

/** Adds up coverage files with Verilator's own tool, a batch at a time, so that any number of them fit. */
export class CoverageSum {
  readonly #folder: string;
  #batch: string[] = [];
  #bytes = 0;

  constructor(
    scratch: string,
    private readonly signal?: AbortSignal,
  ) {
    this.#folder = mkdtempSync(join(scratch, "coverage-"));
    this.#write("sum.dat", COVERAGE_HEADER);
  }

  async add(text: string): Promise<void> {
    this.#batch.push(this.#write(`${this.#batch.length}.dat`, text));
    this.#bytes += text.length;
    if (this.#batch.length >= BATCH_FILES || this.#bytes > BATCH_BYTES) await this.#merge();
  }

  async text(): Promise<string> {
    await this.#merge();
    return readFileSync(join(this.#folder, "sum.dat"), "utf8");
  }

  /** Gives a keeper the sum, and the same as lcov. */
  async keepWith(keep: Keeper): Promise<void> {
    const text = await this.text();
    // lcov knows lines and branches. The tool would write each toggle and bin as one of those.
    const lines = text.split("\n").filter((line) => IS_LINE.test(line));
    await this.#run("--write-info", "lines.info", this.#write("lines.dat", `${COVERAGE_HEADER}${lines.join("\n")}\n`));
    keepBytes(keep, "coverage.dat", Buffer.from(text));
    keepFile(keep, "coverage.info", join(this.#folder, "lines.info"));
  }

  async #merge(): Promise<void> {
    if (this.#batch.length > 0) await this.#run("--write", "sum.dat", "sum.dat", ...this.#batch);
    [this.#batch, this.#bytes] = [[], 0];
  }

  #write(name: string, text: string): string {
    writeFileSync(join(this.#folder, name), text);
    return name;
  }

  async #run(...args: string[]): Promise<void> {
    const { exitCode, errors } = await runTool(["verilator_coverage", ...args], {
      cwd: this.#folder,
      signal: this.signal,
    });
    if (exitCode !== 0)
      throw new AirlabError(
        `verilator_coverage failed: ${errors.slice(-500)}`,
        "Check the lab's memory and free space.",
      );
  }
}

/** With whole paths, tasks that share a file share its points, and other tools find the sources. */
export function withWholePaths(text: string, folder: string): string {
  return text.replace(/^C .*/gm, (line) => {
    const { fields, count } = parseRecord(line) ?? {};
    return fields ? `${formatFields({ ...fields, f: resolve(folder, fields.f ?? "") })}${count}` : line;
  });
}
