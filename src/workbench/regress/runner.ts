import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import type { JudgeOptions } from "../../shared/check/options.ts";
import type { JudgeReply } from "../../shared/check/wire.ts";
import { AirlabError, messageOf } from "../../shared/error.ts";
import type { Progress } from "../../shared/progress.ts";
import type { Batch, RunnerOptions } from "../../shared/regress/wire.ts";
import { grouped } from "../../shared/system/grouped.ts";
import type { TaskSnapshot } from "../../shared/task/snapshot.ts";
import { buildKeyOf } from "../../shared/task/tests.ts";
import { withJudgeJob, withKeys } from "../judge/job.ts";
import { within } from "../judge/run/keep.ts";
import { openBuild } from "../judge/run-test.ts";
import { FailureWaves } from "./failure-waves.ts";
import { SeedRunner } from "./seed-runner.ts";
import { Slots } from "./slots.ts";

/** From this many runs, -O2 saves more than it costs. For UVM it takes too long. */
const OPTIMIZED_FROM = 100;
const BYTES_PER_BUILD = 2 ** 31;
const FREE_SHARE = 0.8;

/** Runs the seeds of any number of tasks on all cores, and compiles each distinct build once. */
export class RegressRunner {
  readonly #jobs: number;
  readonly #slots: Slots;
  readonly #openBuilds: ReturnType<typeof pLimit>;

  constructor(
    private readonly options: RunnerOptions & Pick<JudgeOptions, "signal">,
    private readonly reply: (line: JudgeReply) => void,
  ) {
    const { jobs = availableParallelism(), memoryBytes = FREE_SHARE * process.availableMemory() } = options;
    this.#jobs = jobs;
    this.#slots = new Slots(jobs, memoryBytes);
    this.#openBuilds = pLimit(Math.max(1, Math.min(jobs, Math.floor(memoryBytes / BYTES_PER_BUILD))));
  }

  async runTask(name: string, snapshot: TaskSnapshot, batches: Batch[]): Promise<void> {
    const builds = [...grouped(batches, buildKeyOf).values()];
    await Promise.all(
      builds.map((own) => this.#openBuilds(() => this.#orFault(own, this.#runBuild(name, snapshot, own)))),
    );
  }

  /** One task that cannot run must not stop a night's work. */
  async #orFault(batches: Batch[], work: Promise<void>): Promise<void> {
    try {
      await work;
    } catch (error) {
      this.options.signal?.throwIfAborted();
      const remedy =
        error instanceof AirlabError ? error.remedy : "Check the lab's free space, and the files that a run leaves.";
      this.reply({ fault: { ids: batches.map(({ id }) => id), message: messageOf(error), remedy } });
    }
  }

  #runBuild(name: string, snapshot: TaskSnapshot, batches: Batch[]): Promise<void> {
    const { options, reply } = this;
    const { task } = snapshot;
    const [{ keys, runsOfBuild }] = batches as [Batch];
    const progress: Progress = (event) => reply({ progress: { ...event, text: `${name}: ${event.text}` } });
    const optimize = task.optimize || (runsOfBuild >= OPTIMIZED_FROM && task.libraries.length === 0);

    return withJudgeJob(snapshot, { ...options, coverage: undefined, progress }, async (plain) => {
      const job = withKeys({ ...plain, coverage: options.coverage || task.coverage ? "all" : undefined }, { optimize });
      const build = await this.#slots.run(
        () => BYTES_PER_BUILD,
        async () => {
          const opened = await openBuild(withKeys(job, keys), options.simulators);
          await Promise.allSettled(opened.compiled());
          return opened;
        },
      );
      const waves = new FailureWaves((work) => this.#slots.run(() => task.memory * 2 ** 30, work));
      const recordings: Promise<void>[] = [];
      function* runs(): Generator<[Batch, SeedRunner, number]> {
        for (const batch of batches) {
          const keep = within((piece) => reply({ piece }), batch.id);
          const runner = new SeedRunner({ ...withKeys(job, batch.keys), keep }, build);
          for (const seed of batch.seeds) yield [batch, runner, seed];
        }
      }
      // Each lane takes the next run when it is free, so no list of them is ever made.
      const queue = runs();
      const lanes = Array.from({ length: this.#jobs }, async () => {
        for (const [{ id, lead }, runner, seed] of queue) {
          const { outcome, failed } = await this.#slots.run(runner.neededBytes, () => runner.run(seed, seed === lead));
          const later = failed && waves.add(failed, seed, outcome);
          reply({ run: { id, seed, outcome: { ...outcome, awaitsWaves: later && true } } });
          const recording = later?.then((whole) => reply({ run: { id, seed, outcome: whole } }));
          if (recording) recordings.push(recording);
          // Its failure is thrown below.
          recording?.catch(() => {});
        }
      });
      await Promise.allSettled(lanes);
      await Promise.allSettled(recordings);
      await Promise.all([...lanes, ...recordings]);
    });
  }
}
