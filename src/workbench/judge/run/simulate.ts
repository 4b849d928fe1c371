import { randomUUID } from "node:crypto";
import { readFileSync, renameSync } from "node:fs";
import { basename, extname, join, relative } from "node:path";
import { isMadeUp } from "../../../shared/check/result.ts";
import { IMAGE } from "../../../shared/policy/image.ts";
import { DEFAULT_TEST, SEED } from "../../../shared/task/tests.ts";
import { cocotbEnv } from "../cocotb/install.ts";
import { CocotbLog } from "../cocotb/log.ts";
import { type CocotbTest, readResults } from "../cocotb/results.ts";
import { inUserPlaces } from "../coverage/points.ts";
import type { Program } from "../instrument/program.ts";
import type { JudgeJob } from "../job.ts";
import type { Compiled, Conditions, Simulator } from "../simulators/simulator.ts";
import { whileReporting } from "../slow-step.ts";
import { withUserPlaces } from "../source/unit.ts";
import type { Ending } from "./confined.ts";
import { KeptLog, keepFile } from "./keep.ts";
import { keptTo } from "./landlock.ts";
import { launch } from "./launcher.ts";
import { listeningFor } from "./listening.ts";
import { RunFolder } from "./run-folder.ts";
import { type Transcript, TranscriptReader } from "./transcript.ts";

/** With the format's ending after it. */
export const WAVES = "airlab_waves";
const MAX_OUTPUT_BYTES = 2 * 2 ** 30;
const MAX_FILE_BYTES = 256 * 2 ** 20;
const MAX_WAVE_BYTES = 2 * 2 ** 30;
const MAX_KEPT_FILES = 1000;
const CACHE = /(^|\/)(__pycache__|\.pytest_cache|\.cache)\//;
const STOPPED: Record<NonNullable<Ending["stoppedBy"]>, string> = {
  time: "at its timeout",
  output: "after 2 GB of output",
  caller: "after 50 failures",
};

/** The evidence of one run. */
export interface Run extends Conditions {
  transcript: Transcript;
  ending: Ending;
  /** cocotb's results, if it wrote any. */
  tests?: CocotbTest[];
  /** The failures in its log, and the time of the first. */
  logged?: CocotbTest[];
  loggedAt?: string;
  /** On the wall clock. */
  seconds: number;
  peakBytes: number;
  /** The name under which the job's keeper got its log. */
  log?: string;
  /** Verilator's counts, at the user's places. */
  coverage?: string;
}

export interface Simulation {
  simulator: Simulator;
  program: Program;
  compiled: Compiled;
}

interface RunOptions {
  maxFailures?: number;
  /** Where the waveform that it writes is to go. */
  waves?: string;
  timeout?: number;
}

/** Runs once, in a clean copy of the task's files. The job's keeper gets its log, and the files that it wrote. */
export async function simulate(
  job: JudgeJob,
  simulation: Simulation,
  { seed, powerup }: Conditions,
  { maxFailures = 50, waves, timeout = job.snapshot.task.timeout }: RunOptions = {},
): Promise<Run> {
  const { simulator, program, compiled } = simulation;
  const { snapshot, keep } = job;
  const conditions = { seed, powerup };
  const name = `${seed}/${simulator.name}${isMadeUp(powerup) ? `-from-${powerup}` : ""}`;
  const kept = keep && new KeptLog(keep, `${name}.log`, (text) => withUserPlaces(program.unit, text));
  const readerWith = (log?: CocotbLog): TranscriptReader =>
    new TranscriptReader({
      ...listeningFor(job, simulation, conditions, log),
      maxFailures,
      copyTo: kept && ((text) => kept.write(text)),
    });
  if (compiled.recorded) {
    const { text, ending } = compiled.recorded(job.test ?? DEFAULT_TEST, conditions);
    const transcript = readerWith().readAll(text);
    kept?.end();
    return { ...conditions, transcript, ending, seconds: 0, peakBytes: 0, log: kept?.file };
  }
  const folder = job.idleFolders.pop() ?? new RunFolder(job.scratch, snapshot);
  const log = job.cocotb && new CocotbLog(folder);
  const reader = readerWith(log);

  // No source knows these names, and an editable one can open no file.
  const own = join(folder.root, randomUUID());
  const [results, counts] = [`${own}.xml`, `${own}.dat`];
  const isVerilator = simulator.name === "verilator";
  const env = {
    ...(job.guardsCache && { HOME: folder.root }),
    // Line buffering keeps what was printed before a hang. Python has a buffer of its own, so beside it any would put
    // lines out of order.
    ...{ LD_PRELOAD: IMAGE.stdbuf, _STDBUF_O: job.cocotb ? "0" : "L" },
    ...snapshot.task.env,
    ...simulator.env,
    ...(job.cocotb && cocotbEnv(job.cocotb, snapshot, { ...conditions, results, isVerilator, copyOf: folder.copyOf })),
  };
  const plusargs = snapshot.task.plusargs.map((arg) => arg.replace(SEED, `${seed}`));
  const confinement = {
    ...{ cwd: folder.cwd, env, signal: job.signal, seconds: timeout, outputBytes: MAX_OUTPUT_BYTES },
    memoryBytes: snapshot.task.memory * 2 ** 30,
    fileBytes: waves ? MAX_WAVE_BYTES : MAX_FILE_BYTES,
    rules: job.guardsCache ? keptTo(folder.root, job.scratch) : [],
  };
  const start = performance.now();
  const running = launch([...compiled.command(conditions, counts), ...plusargs], confinement, (text) =>
    reader.read(text),
  );
  const { peakBytes, ...ending } = await whileReporting(job, () => `Still running on ${simulator.name}`, running);
  const seconds = (performance.now() - start) / 1000;
  const transcript = reader.end();
  if (ending.stoppedBy) kept?.write(`\n[airlab stopped the run ${STOPPED[ending.stoppedBy]}]\n`);
  const tests = job.cocotb && (await readResults(results, folder));

  let coverage: string | undefined;
  let written = 0;
  const isClean = folder.sweep((file) => {
    const path = relative(folder.cwd, file).replaceAll("../", "_up/");
    if (file === counts) coverage = job.coverage && inUserPlaces(job, program.unit, readFileSync(file, "utf8"));
    else if (waves && basename(file) === WAVES + extname(waves)) renameSync(file, waves);
    else if (keep && !CACHE.test(path) && ++written <= MAX_KEPT_FILES)
      keepFile(keep, `${name}/${file === results ? "results.xml" : path}`, file);
  });
  if (written > MAX_KEPT_FILES)
    kept?.write(`\n[airlab kept ${MAX_KEPT_FILES} of the ${written} files that it wrote]\n`);
  kept?.end();
  if (isClean) job.idleFolders.push(folder);
  else folder.remove();
  const failures = { logged: log?.failures, loggedAt: log?.failedAt };
  return { ...conditions, transcript, ending, seconds, peakBytes, tests, ...failures, log: kept?.file, coverage };
}
