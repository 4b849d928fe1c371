import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Keeper } from "../../shared/check/kept-file.ts";
import type { JudgeOptions } from "../../shared/check/options.ts";
import type { Progress } from "../../shared/progress.ts";
import type { Task } from "../../shared/task/schema.ts";
import type { TaskSnapshot } from "../../shared/task/snapshot.ts";
import { type CocotbInstall, findCocotb } from "./cocotb/install.ts";
import { type Library, loadLibrary } from "./libraries.ts";
import { guardedScratch } from "./run/landlock.ts";
import type { RunFolder } from "./run/run-folder.ts";

/** What every stage of one check needs. */
export interface JudgeJob {
  snapshot: TaskSnapshot;
  libraries: Library[];
  /** Set if the testbench is cocotb's. */
  cocotb?: CocotbInstall;
  /** A private folder, removed when the check ends. */
  scratch: string;
  /** Clean copies of the task's files, in `scratch`. */
  idleFolders: RunFolder[];
  guardsCache?: boolean;
  /** What Verilator counts. */
  coverage?: "lines" | "all";
  keep?: Keeper;
  /** The name of the test that is running. */
  test?: string;
  /** That of a hand-off, in place of the cache's. */
  secret?: string;
  progress: Progress;
  signal?: AbortSignal;
}

export async function withJudgeJob<T>(
  snapshot: TaskSnapshot,
  { guardsCache, signal, progress = () => {}, libraryFolder }: JudgeOptions,
  work: (job: JudgeJob) => Promise<T>,
): Promise<T> {
  const libraries = snapshot.task.libraries.map((name) => loadLibrary(name, libraryFolder));
  const scratch = guardsCache ? guardedScratch() : tmpdir();
  return inOwnScratch({ snapshot, libraries, scratch, idleFolders: [], guardsCache, signal, progress }, async (job) =>
    work({ ...job, cocotb: snapshot.task.cocotb.length > 0 ? await findCocotb(job.scratch) : undefined }),
  );
}

/** A build can take hundreds of megabytes, and the scratch folder may be in memory. */
export async function inOwnScratch<T>(job: JudgeJob, work: (job: JudgeJob) => Promise<T>): Promise<T> {
  const scratch = mkdtempSync(join(job.scratch, "airlab-check-"));
  try {
    return await work({ ...job, scratch, idleFolders: [] });
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The job, with some of its task's keys replaced. */
export const withKeys = (job: JudgeJob, keys: Partial<Task>): JudgeJob => ({
  ...job,
  snapshot: { ...job.snapshot, task: { ...job.snapshot.task, ...keys } },
});
