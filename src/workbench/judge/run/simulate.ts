import { randomUUID } from "node:crypto";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isFile } from "../../../shared/task/paths.ts";
import { compilePattern } from "../../../shared/task/pattern.ts";
import { cocotbEnv } from "../cocotb/install.ts";
import { CocotbLog } from "../cocotb/log.ts";
import { type CocotbTest, readResults } from "../cocotb/results.ts";
import type { Program } from "../instrument/program.ts";
import type { JudgeJob } from "../job.ts";
import { foreignReader } from "../rules/foreign-failure.ts";
import { failureReader } from "../rules/printed-failure.ts";
import type { Compiled, Conditions, Simulator } from "../simulators/simulator.ts";
import { whileReporting } from "../slow-step.ts";
import { isGuest, originAt, PART_PLACE } from "../source/unit.ts";
import { type Ending, runConfined } from "./confined.ts";
import { keptTo } from "./landlock.ts";
import { type Transcript, TranscriptReader } from "./transcript.ts";

export const WAVES = "airlab_waves.vcd";
const MAX_OUTPUT_BYTES = 2 * 2 ** 30;
const MAX_FILE_BYTES = 256 * 2 ** 20;

/** The evidence of one run. */
export interface Run extends Conditions {
  transcript: Transcript;
  ending: Ending;
  /** cocotb's results, if it wrote any. */
  tests?: CocotbTest[];
  /** The failures in its log. */
  logged?: CocotbTest[];
  /** On the wall clock. */
  seconds: number;
}

export interface Simulation {
  simulator: Simulator;
  program: Program;
  compiled: Compiled;
}

/** Runs once, in a new copy of the task's files. A waveform is copied to `waves`. */
export async function simulate(
  job: JudgeJob,
  { simulator, program, compiled }: Simulation,
  conditions: Conditions,
  {
    maxFailures = 50,
    waves,
    timeout = job.snapshot.task.timeout,
  }: { maxFailures?: number; waves?: string; timeout?: number } = {},
): Promise<Run> {
  const { task, files, folders } = job.snapshot;
  const root = mkdtempSync(join(job.scratch, "run-"));
  const copyOf = (path: string): string => join(root, resolve(task.folder, path));
  for (const folder of [".", ...folders, ...[...files.keys()].map(dirname)])
    mkdirSync(copyOf(folder), { recursive: true });
  for (const [name, bytes] of files) writeFileSync(copyOf(name), withoutBom(bytes));

  const places = { root, cwd: copyOf(".") };
  const log = job.cocotb && new CocotbLog(places);
  // Made-up values fill the testbench too, and at time 0 nothing has had a chance to replace them.
  const isMadeUp = conditions.powerup === "one" || conditions.powerup === "random";
  const reader = new TranscriptReader({
    secret: program.secret,
    pass: task.pass === undefined ? undefined : compilePattern(task.pass),
    fail: task.fail === undefined ? undefined : compilePattern(task.fail),
    readLine(line) {
      const message = simulator.readLine(line) ?? log?.readLine(line);
      if (isMadeUp && message?.message.endsWith("(time 0)")) return undefined;
      // Before its reset, a state register that started at a made-up value matches no case.
      return message?.code === "unique-violated" && conditions.powerup !== "zero" ? undefined : message;
    },
    isFinish: (checkpoint) => program.checkpoints[checkpoint]?.kind === "finish",
    isNotTestbench(line, hasEnded) {
      if (hasEnded && simulator.ownText?.test(line)) return true;
      const [, part = "", number] = PART_PLACE.exec(line) ?? [];
      const origin = originAt(program.unit, part, Number(number));

      return origin !== undefined && isGuest(origin, task);
    },
    reportIn: failureReader(task, program.survey),
    foreignReportIn: foreignReader(job.snapshot),
    notable: log && CocotbLog.notable,
    isTooEarly: (time, checkpoint) =>
      isMadeUp &&
      Number.parseFloat(time) === 0 &&
      (checkpoint === undefined || program.checkpoints[checkpoint]?.kind === "assertion"),
    maxFailures,
  });
  // No source knows this name, and an editable one can open no file.
  const results = join(root, `${randomUUID()}.xml`);
  const isVerilator = simulator.name === "verilator";
  const env = {
    ...task.env,
    ...(job.cocotb && cocotbEnv(job.cocotb, job.snapshot, { ...conditions, results, isVerilator, copyOf })),
  };
  const settings = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  // A real pipe lets a testbench open /dev/stdout, and line buffering keeps what was printed before a hang. Python has
  // a buffer of its own, so beside it any would put lines out of order.
  const command = [
    ...(job.guardsCache ? keptTo(root, job.scratch) : []),
    "bash",
    "-o",
    "pipefail",
    "-c",
    `stdbuf -o${job.cocotb ? 0 : "L"} "$@" 2>&1 | cat`,
    "run",
    ...(settings.length > 0 ? ["env", ...settings] : []),
    ...compiled.command(conditions),
  ];
  const limits = { seconds: timeout, memoryBytes: task.memory * 2 ** 30, outputBytes: MAX_OUTPUT_BYTES };
  const start = performance.now();
  const running = runConfined(
    command,
    { ...limits, fileBytes: MAX_FILE_BYTES, cwd: copyOf("."), signal: job.signal },
    (text) => reader.read(text),
  );
  const ending = await whileReporting(job, () => `Still running on ${simulator.name}`, running);
  if (waves && isFile(copyOf(WAVES))) copyFileSync(copyOf(WAVES), waves);
  const seconds = (performance.now() - start) / 1000;
  const tests = job.cocotb && (await readResults(results, places));
  rmSync(root, { recursive: true, force: true });
  return { ...conditions, transcript: reader.end(), ending, seconds, tests, logged: log?.failures };
}

/** Neither simulator can read a memory file that starts with a byte-order mark. */
function withoutBom(bytes: Buffer): Buffer {
  return bytes.subarray(0, 3).equals(Buffer.from("\uFEFF")) && !bytes.includes(0) ? bytes.subarray(3) : bytes;
}
