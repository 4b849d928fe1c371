import type { HandOffRequest } from "../../../shared/check/hand-off.ts";
import type { JudgeOptions } from "../../../shared/check/options.ts";
import { type CheckResult, type Diagnostic, finding, isError } from "../../../shared/check/result.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import { foldDiagnostics } from "../fold.ts";
import { withJudgeJob } from "../job.ts";
import { keepBytes } from "../run/keep.ts";
import { asideNote } from "../run-test.ts";
import { originOf, placeOf, type Unit } from "../source/unit.ts";
import { type Prepared, prepare } from "./prepare.ts";

/** Gives the keeper the files of a hand-off, for each simulator that may run the sources. */
export function emit(snapshot: TaskSnapshot, request: HandOffRequest, options: JudgeOptions): Promise<CheckResult> {
  return withJudgeJob(snapshot, options, async (job) => {
    const all: Prepared[] = [];
    for (const name of request.simulators) {
      job.progress({ type: "step", text: `Preparing the sources for ${name}` });
      all.push(await prepare(job, name, request));
    }
    // A design that breaks a rule under one simulator's macros has broken it.
    const cheat = all.find(({ refusal }) => refusal === "fail");
    const ready = cheat ? [] : all.filter(({ share }) => share);
    const { refusal, diagnostics, unit } = cheat ?? ready[0] ?? (all[0] as Prepared);
    for (const [name, bytes] of new Map(ready.flatMap(({ share }) => [...(share?.files ?? [])])))
      if (options.keep) keepBytes(options.keep, name, bytes);

    const left = refusal ? [] : all.filter(({ share }) => !share);
    const asides = left.flatMap((each) => asideNote(each.simulator.name, each.diagnostics.filter(isError)));
    const unsealed = refusal || !unit ? [] : nativeCode(snapshot, unit);
    return {
      format: 1,
      verdict: refusal ?? "pass",
      stage: "lint",
      diagnostics: foldDiagnostics([...unsealed, ...diagnostics, ...asides], unit),
      simulators: all.map((each) => ({
        name: each.simulator.name,
        verdict: ready.includes(each) ? "not-run" : "set-aside",
      })),
      runs: [],
    };
  });
}

/** Outside, no seal holds these. */
function nativeCode({ task }: TaskSnapshot, unit: Unit): Diagnostic[] {
  const calls = unit.parts.flatMap((part) =>
    part.tokens
      .filter((token) => /^\$(system|c\d*)$/.test(token.text) && originOf(part, token).role !== "library")
      .map((token) => placeOf(unit, part, token)),
  );
  return [...calls, ...task.dpi.map((file) => ({ file }))].map((place) =>
    finding("native-code", "This will run outside the lab, with your rights and that machine's network.", {
      ...place,
      severity: "warning",
      hint: "Read it first, if an agent could have changed it.",
    }),
  );
}
