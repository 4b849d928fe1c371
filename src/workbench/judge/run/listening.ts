import { isMadeUp } from "../../../shared/check/result.ts";
import { compilePattern } from "../../../shared/task/pattern.ts";
import { withoutColours } from "../../../shared/text/printable.ts";
import { CocotbLog } from "../cocotb/log.ts";
import type { Program } from "../instrument/program.ts";
import type { JudgeJob } from "../job.ts";
import { foreignReader } from "../rules/foreign-failure.ts";
import { failureReader } from "../rules/printed-failure.ts";
import type { Conditions, Simulator } from "../simulators/simulator.ts";
import { isGuest, originAt, PART_PLACE } from "../source/unit.ts";
import type { Listening } from "./transcript.ts";

/** How one run's output is to be read. */
export function listeningFor(
  job: JudgeJob,
  { simulator, program }: { simulator: Simulator; program: Program },
  conditions: Conditions,
  log?: CocotbLog,
): Omit<Listening, "maxFailures"> {
  const { task } = job.snapshot;
  // Made-up values fill the testbench too, and at time 0 nothing has had a chance to replace them.
  const startsMadeUp = isMadeUp(conditions.powerup);
  const notable = [log && CocotbLog.notable, simulator.notable, simulator.closing].flatMap(
    (form) => form?.source ?? [],
  );
  let hasClosed = false;
  return {
    secret: program.secret,
    pass: task.pass === undefined ? undefined : compilePattern(task.pass),
    fail: task.fail === undefined ? undefined : compilePattern(task.fail),
    readLine(line) {
      hasClosed ||= simulator.closing?.test(withoutColours(line)) ?? false;
      const message = simulator.readLine(line) ?? log?.readLine(line);
      if (startsMadeUp && message?.message.endsWith("(time 0)")) return undefined;
      // Before its reset, a state register that started at a made-up value matches no case.
      return message?.code === "unique-violated" && conditions.powerup !== "zero" ? undefined : message;
    },
    isFinish: (checkpoint) => program.checkpoints[checkpoint]?.kind === "finish",
    isNotTestbench(line) {
      const plain = withoutColours(line);
      if (hasClosed || simulator.banner?.test(plain) || simulator.closing?.test(plain)) return true;
      const [, part = "", number] = PART_PLACE.exec(line) ?? [];
      const origin = originAt(program.unit, part, Number(number));

      return origin !== undefined && isGuest(origin, task);
    },
    reportIn: failureReader(task, program.survey),
    foreignReportIn: foreignReader(job.snapshot),
    notable: notable.length > 0 ? new RegExp(notable.join("|"), "m") : undefined,
    isTooEarly: (time, checkpoint) =>
      startsMadeUp &&
      Number.parseFloat(time) === 0 &&
      (checkpoint === undefined || program.checkpoints[checkpoint]?.kind === "assertion"),
  };
}
