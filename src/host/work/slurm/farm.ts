import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serialize } from "node:v8";
import type * as z from "zod";
import { AirlabError, messageOf } from "../../../shared/error.ts";
import { entriesOf, isFile } from "../../../shared/task/paths.ts";
import { shellQuote } from "../../../shared/text/shell-quote.ts";
import type { Job } from "../../job.ts";
import { type LabRecord, labRecordSchema } from "../../lab/lab-record.ts";
import type { Site } from "../../lab/site.ts";
import { lastLines } from "../../system/program.ts";
import { LineFollower } from "../../text/appended-lines.ts";
import { activeJobs, cancel, submit } from "./commands.ts";
import type { SlurmOptions } from "./options.ts";

export interface Farm extends SlurmOptions {
  built: Omit<Site, "engine">;
  /** A folder in AIRLAB_HOME, which the nodes see and no lab does. */
  books: string;
  cpus?: number;
  memoryBytes?: number;
}

export interface FarmWork<Schema extends z.ZodType> {
  /** What is still to do, in at most this many parts. */
  partsLeft(most: number): object[];
  /** Of the lines in which a job tells what it found. */
  schema: Schema;
  hear(line: z.output<Schema>): unknown;
}

/** What a job reads first. */
export interface JobOrder<Part> {
  /** The submitter's AIRLAB_HOME and lab file. */
  home: string;
  lab: string;
  buildKey: string;
  part: Part;
}

export const filesOfJob = (array: string, index: number | string) => ({
  order: join(array, `${index}.order`),
  found: join(array, `${index}.found`),
  labs: join(array, `${index}.labs`),
  log: join(array, `${index}.log`),
});

const ROUNDS = 3;
const SLOWEST_POLL_MS = 15_000;
const nameOf = (array: string): string => `airlab-${basename(array)}`;

/** Submits the work as a job array, and waits. What a lost job leaves undone goes into another array, twice at most. */
export async function runOnFarm<Schema extends z.ZodType>(job: Job, farm: Farm, work: FarmWork<Schema>): Promise<void> {
  const unfit = new Set<string>();
  const witness = (lab: LabRecord): void => {
    if (lab.error) unfit.add(lab.node);
    if (lab.error) job.progress({ type: "notice", text: `Job ${lab.job} failed on ${lab.node}: ${lab.error}` });
    job.witness?.(lab);
  };
  for (let round = 1; round <= ROUNDS; round++) {
    job.signal.throwIfAborted();
    const parts = work.partsLeft(farm.size);
    if (parts.length === 0) return;
    const array = writeArray(job, farm, parts);
    const options = [
      ...(farm.cpus ? [`--cpus-per-task=${farm.cpus}`] : []),
      ...(farm.memoryBytes ? [`--mem=${Math.ceil(farm.memoryBytes / 2 ** 20)}M`] : []),
      ...farm.more.filter((option) => !option.startsWith("--exclude=")),
      ...exclusion([...farm.more.flatMap((option) => /^--exclude=(.*)/.exec(option)?.[1] ?? []), ...unfit]),
      ...[
        `--array=1-${parts.length}`,
        "--no-requeue",
        `--job-name=${nameOf(array)}`,
        `--chdir=${array}`,
        "--output=%a.log",
      ],
    ];
    const id = await submit(options, join(array, "job.sh")).catch((error) => {
      rmSync(array, { recursive: true });
      if (round === 1) throw error;
      job.progress({ type: "notice", text: messageOf(error) });
    });
    if (!id) return;
    writeFileSync(join(array, "id"), id);
    const what = `${parts.length} ${parts.length === 1 ? "job" : "jobs"}${round > 1 ? ", for what is still not done" : ""}`;
    job.progress({ type: "step", text: `Submitted array ${id}: ${what}` });
    await follow({ ...job, witness }, array, id, work);
  }
}

const exclusion = (nodes: string[]): string[] => (nodes.length > 0 ? [`--exclude=${nodes.join()}`] : []);

function writeArray({ home }: Job, { books, built }: Farm, parts: object[]): string {
  mkdirSync(join(books, "arrays"), { recursive: true, mode: 0o700 });
  const array = mkdtempSync(join(books, "arrays", "/"));
  parts.forEach((part, at) => {
    const order: JobOrder<object> = { home: home.root, lab: built.lab.file, buildKey: built.build.key, part };
    writeFileSync(filesOfJob(array, at + 1).order, serialize(order));
  });
  const self = process.env.AIRLAB_LAUNCHER ? [process.env.AIRLAB_LAUNCHER] : [process.execPath, process.argv[1] ?? ""];
  writeFileSync(join(array, "job.sh"), `#!/bin/sh\nexec ${[...self, "slurm-job", array].map(shellQuote).join(" ")}\n`);
  return array;
}

/** Returns a function that passes on what the array's jobs have said since its last call. */
function listener<Schema extends z.ZodType>(
  job: Job,
  array: string,
  { schema, hear }: Pick<FarmWork<Schema>, "schema" | "hear">,
): () => Promise<void> {
  const followers = jobsOf(array).map(
    ({ found, labs }) => [new LineFollower(found, schema), new LineFollower(labs, labRecordSchema)] as const,
  );
  return async () => {
    // On NFS, this ends the memory that a file did not exist.
    readdirSync(array);
    for (const [found, labs] of followers) {
      for (const lab of labs.read()) job.witness?.(lab);
      for (const line of found.read()) await hear(line);
    }
  };
}

const jobsOf = (array: string): ReturnType<typeof filesOfJob>[] =>
  readdirSync(array).flatMap((name) => (name.endsWith(".order") ? [filesOfJob(array, Number.parseInt(name, 10))] : []));

async function follow<Schema extends z.ZodType>(
  job: Job,
  array: string,
  id: string,
  work: FarmWork<Schema>,
): Promise<void> {
  const listen = listener(job, array, work);
  try {
    for (let wait = 500, last = ""; ; wait = Math.min(wait * 1.1, SLOWEST_POLL_MS)) {
      await sleep(wait, undefined, { signal: job.signal });
      // A controller that does not answer has not ended the jobs.
      const states = await activeJobs(id).catch(messageOf);
      await listen();
      if (states.length === 0) break;
      const now =
        typeof states === "string"
          ? states
          : [...new Set(states)]
              .sort()
              .map((state) => `${states.filter((each) => each === state).length} ${state}`)
              .join(", ");
      if (now !== last) job.progress({ type: "step", text: `Array ${id}: ${now}` });
      last = now;
    }
  } catch (error) {
    await cancel(id, nameOf(array)).then(
      () => job.progress({ type: "step", text: `Cancelled array ${id}` }),
      (failure) => job.progress({ type: "notice", text: `${messageOf(failure)}\nRun \`scancel ${id}\`.` }),
    );
    await listen();
    throw error;
  }
  const silent = jobsOf(array).filter(({ labs }) => !isFile(labs));
  const said = silent.map(({ log }) => isFile(log) && lastLines(readFileSync(log, "utf8"), 5)).find(Boolean);
  const isAllSilent = silent.length === jobsOf(array).length;
  rmSync(array, { recursive: true, force: true });
  if (silent.length === 0) return;
  const text = `${silent.length} of array ${id}'s jobs ended before airlab started.${said ? `\n${said}` : ""}`;
  if (isAllSilent && said)
    throw new AirlabError(
      text,
      "Each node needs airlab, AIRLAB_HOME and the results' folder at the same paths as here.",
    );
  job.progress({ type: "notice", text: said ? text : `${text} Does each node see ${job.home.root}?` });
}

/** Ends the arrays of a command that was killed, and takes what their jobs have found. */
export async function recoverArrays<Schema extends z.ZodType>(
  job: Job,
  books: string,
  work: Pick<FarmWork<Schema>, "schema" | "hear">,
): Promise<void> {
  for (const array of entriesOf(join(books, "arrays"))) {
    if (isFile(join(array, "id"))) await cancel(readFileSync(join(array, "id"), "utf8"), nameOf(array)).catch(() => {});
    await listener(job, array, work)();
    rmSync(array, { recursive: true, force: true, maxRetries: 3 });
  }
}
