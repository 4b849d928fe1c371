import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { gunzipSync } from "node:zlib";
import type { Keeper } from "../../shared/check/kept-file.ts";
import { type JudgeReply, requireWireFormat, snapshotOf } from "../../shared/check/wire.ts";
import type { MergeRequest, RunnerRequest } from "../../shared/regress/wire.ts";
import { keepHeapSmall } from "../../shared/system/heap.ts";
import { readLines } from "../../shared/text/lines.ts";
import { CoverageSum, withWholePaths } from "../judge/coverage/merge.ts";
import { keepBytes } from "../judge/run/keep.ts";
import { hasLandlock } from "../judge/run/landlock.ts";
import { RegressRunner } from "./runner.ts";

type Reply = (line: JudgeReply) => void;

/** Runs what the host sends, and stops if the host goes away. */
export async function serveRuns(input: Readable, reply: Reply, stopping: AbortController): Promise<void> {
  keepHeapSmall();
  const lines = readLines(input);
  const tasks: Promise<void>[] = [];
  let runner: RegressRunner | undefined;
  for (let line = await lines.next(); !line.done; line = await lines.next()) {
    const request = JSON.parse(line.value) as RunnerRequest;
    if ("end" in request) break;
    if ("options" in request) {
      requireWireFormat(request.format);
      if (request.options.guardsCache && !(await hasLandlock())) return reply({ noLandlock: true });
      runner = new RegressRunner({ ...request.options, signal: stopping.signal }, reply);
    } else if (runner) {
      const running = runner.runTask(request.name, snapshotOf(request.snapshot), request.batches);
      tasks.push(running.catch((error) => stopping.abort(error)));
    }
  }
  const stop = (): void => stopping.abort();
  lines.next().then(stop, stop);
  await Promise.all(tasks);
  stopping.signal.throwIfAborted();
  reply({ done: true });
}

/** Adds up the coverage of each task, as N.dat, and of all together, as coverage.dat and coverage.info. */
export async function serveMerge(input: Readable, reply: Reply): Promise<void> {
  const keep: Keeper = (piece) => reply({ piece });
  const scratch = mkdtempSync(join(tmpdir(), "airlab-merge-"));
  const all = new CoverageSum(scratch);
  let current: { task: number; folder: string; sum: CoverageSum } | undefined;
  const finish = async (): Promise<void> => {
    if (!current) return;
    const text = await current.sum.text();
    keepBytes(keep, `${current.task}.dat`, Buffer.from(text));
    await all.add(withWholePaths(text, current.folder));
  };
  for await (const line of readLines(input)) {
    const request = JSON.parse(line) as MergeRequest;
    if ("packed" in request) await current?.sum.add(`${gunzipSync(Buffer.from(request.packed, "base64"))}`);
    else {
      await finish();
      current = { ...request, sum: new CoverageSum(scratch) };
    }
  }
  await finish();
  await all.keepWith(keep);
  rmSync(scratch, { recursive: true });
  reply({ done: true });
}
