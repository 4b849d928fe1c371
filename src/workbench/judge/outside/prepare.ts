import type { HandOffRequest, OutsideName } from "../../../shared/check/hand-off.ts";
import { type Diagnostic, isError, type TaskVerdict } from "../../../shared/check/result.ts";
import { grouped } from "../../../shared/system/grouped.ts";
import { buildKeyOf } from "../../../shared/task/tests.ts";
import { admit } from "../admit.ts";
import { chosenCases, MAX_SEEDS } from "../cases.ts";
import { programOf } from "../examine.ts";
import { type JudgeJob, withKeys } from "../job.ts";
import { icarus } from "../simulators/icarus.ts";
import type { Simulator } from "../simulators/simulator.ts";
import { backdoorOf, verilator } from "../simulators/verilator/adapter.ts";
import type { Unit } from "../source/unit.ts";
import { type OutsideBuild, type OutsideShare, shareOf } from "./folder.ts";
import { vendor } from "./vendors.ts";

export interface Prepared {
  simulator: Simulator;
  diagnostics: Diagnostic[];
  unit?: Unit;
  /** One of the two. */
  share?: OutsideShare;
  refusal?: TaskVerdict;
}

function simulatorOf(name: OutsideName): Simulator {
  if (name === "verilator" || name === "icarus") return { verilator, icarus }[name];
  return { ...vendor(name), compile: () => Promise.reject(new Error(`${name} is not in the lab.`)) };
}

/** One simulator's part of a hand-off. Each is admitted alone, since what another lacks is the reason for it. */
export async function prepare(job: JudgeJob, name: OutsideName, request: HandOffRequest): Promise<Prepared> {
  const simulator = simulatorOf(name);
  const prepared: Prepared = { simulator, diagnostics: [] };
  const builds: OutsideBuild[] = [];
  for (const cases of grouped(chosenCases(job.snapshot.task, request), buildKeyOf).values()) {
    const jobs = cases.map(({ keys, seeds }) => withKeys(job, { ...keys, seeds: seeds.slice(0, MAX_SEEDS) }));
    const own = { ...(jobs[0] as JudgeJob), secret: request.secret };
    const { refusal, views, aside, diagnostics, unit } = await admit(own, [simulator]);
    prepared.unit ??= unit;
    prepared.diagnostics.push(...diagnostics, ...aside.flatMap(({ reasons }) => reasons.filter(isError)));
    if (refusal || !views[0]) return { ...prepared, refusal: refusal ?? "unsupported" };
    const tests = cases.map(({ name }, at) => ({ name, task: (jobs[at] as JudgeJob).snapshot.task }));
    const config = name === "verilator" ? await backdoorOf(own, views[0].unit) : [];
    builds.push({ program: programOf(own, views[0].unit), tests, config });
  }
  return { ...prepared, share: shareOf(job, simulator, builds) };
}
