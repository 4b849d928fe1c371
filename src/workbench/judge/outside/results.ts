import type { HandOffRequest } from "../../../shared/check/hand-off.ts";
import type { JudgeOptions } from "../../../shared/check/options.ts";
import { type CheckResult, type Diagnostic, finding, isError } from "../../../shared/check/result.ts";
import { badInput } from "../../../shared/error.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import { mutates } from "../../../shared/task/schema.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import { printable } from "../../../shared/text/printable.ts";
import { some } from "../../../shared/text/some.ts";
import { withJudgeJob } from "../job.ts";
import { judge } from "../judge.ts";
import type { RecordedRun, Simulator } from "../simulators/simulator.ts";
import { PART_PLACE, placeIn, type Unit, withUserPlaces } from "../source/unit.ts";
import { buildName, runName } from "./folder.ts";
import { OutsideLogs } from "./logs.ts";
import { prepare } from "./prepare.ts";
import { PROBES, PROBING, type ProbeName } from "./probe.ts";

/** The verdict on the logs of a hand-off, by the judge that a check in the lab has. */
export async function judgeResults(
  snapshot: TaskSnapshot,
  request: HandOffRequest,
  given: JudgeOptions,
): Promise<CheckResult> {
  const options = { ...given, test: request.test, seed: request.seed };
  const stale = otherSources(snapshot, request);
  const returned = await withJudgeJob(snapshot, options, async (job) => {
    const all = [];
    for (const name of request.simulators) {
      const { simulator, share } = await prepare(job, name, request);
      if (!share) throw stale;
      const logs = new OutsideLogs(request.logs ?? {}, name, share.seal, stale);
      logs.requireOwn();
      all.push({ simulator, logs, probes: share.probes });
    }
    return all;
  });

  const task = { ...snapshot.task, mutation: 0, coverage: undefined, waves: "none" as const };
  const outside = returned.map(({ simulator, logs }) => replaying(simulator, logs));
  const result = await judge({ ...snapshot, task }, options, { outside, secret: request.secret });
  result.diagnostics.push(...returned.flatMap(({ simulator, logs }) => origins(simulator, logs, request)));
  if (result.verdict !== "pass") return result;

  const unread = returned.flatMap(({ simulator, logs, probes }) => unreadProbes(simulator, logs, probes));
  if (unread.length > 0) return withheld(result, "unsupported", unread);
  if (!mutates(snapshot.task) && !snapshot.task.coverage) return result;
  return graded(result, await judge(snapshot, { ...options, keep: undefined }));
}

function otherSources({ files }: TaskSnapshot, request: HandOffRequest): Error {
  const names = [...new Set([...files.keys(), ...Object.keys(request.files)])];
  const changed = names.filter((name) => !files.has(name) || request.files[name] !== hashOf(files.get(name) ?? ""));
  const cause =
    changed.length > 0
      ? `Not as when they were emitted: ${some(changed)}.`
      : "The task's files are the same, so its settings, a library, airlab or the emitted folder has changed.";
  return badInput(printable(`These results are from other sources. ${cause}`), "Emit the task again, and run that.");
}

/** The simulator, with its logs in place of its work. */
function replaying(simulator: Simulator, logs: OutsideLogs): Simulator {
  return {
    ...simulator,
    async compile(job, unit, texts, purpose) {
      const diagnostics =
        purpose === "check"
          ? compileFaults(simulator, unit, logs.read(`build.${buildName(texts, job.snapshot.task.top)}`))
          : [finding("unsupported", "The hand-off has no such build.")];
      return { diagnostics, command: () => [], recorded: (test, conditions) => logs.read(runName(test, conditions)) };
    },
  };
}

/** A compiler may report an error, as for $error in a generate block, and still exit with 0. */
function compileFaults({ name: tool, readLine }: Simulator, unit: Unit, { text, ending }: RecordedRun): Diagnostic[] {
  const lines = text.split("\n");
  const isVendors = tool !== "verilator" && tool !== "icarus";
  const isFault = (line: string): boolean =>
    isVendors
      ? readLine(line)?.severity === "error"
      : ending.exitCode !== 0 && /^%Error|^\S+: ((fatal |syntax )?error|sorry|undefined reference)\b/.test(line);
  const starts = lines.flatMap((line, at) => (isFault(line) ? at : [])).slice(0, 20);
  if (starts.length === 0 && ending.exitCode === 0) return [];
  const fault = (code: string, said: string[]): Diagnostic => {
    const message = withUserPlaces(unit, said.join("\n").trim()).slice(0, 800);
    return finding(code, message, { ...placeIn(unit, said.join("\n")), tool, confidence: "medium" });
  };
  // A message's place may come some lines after its first.
  const blocks = starts.map((at, index) =>
    lines.slice(at, PART_PLACE.test(lines[at] ?? "") ? at + 1 : Math.min(at + 6, starts[index + 1] ?? Infinity)),
  );
  const placed = blocks.filter((block) => PART_PLACE.test(block.join("\n")));
  if (placed.length > 0) return placed.map((block) => fault("elaboration", block));
  return [fault("tool-failed", [`${tool} stopped:`, ...(blocks[0] ?? lines.filter(Boolean).slice(-5))])];
}

function origins({ name }: Simulator, { flags }: OutsideLogs, { test, seed }: HandOffRequest): Diagnostic[] {
  const part = [test !== undefined && `the test ${test}`, seed && `seed ${seed}`].filter(Boolean).join(", ");
  const note = (code: string, text: string): Diagnostic => finding(code, printable(text), { severity: "note" });
  return [
    note(
      "outside",
      `${name} ran outside the lab, and its logs are taken as they came.${part && ` Only this was handed off: ${part}.`}`,
    ),
    ...(flags ? [note("waived", `A failure could go unseen under what was added for ${name}: ${flags}`)] : []),
  ];
}

/** The failures that were made on purpose, and that airlab would not have seen. */
function unreadProbes(simulator: Simulator, logs: OutsideLogs, probes: ProbeName[]): Diagnostic[] {
  const isSeen = (probe: ProbeName): boolean => {
    const { text, ending } = logs.read(`probe.${probe}`);
    const [, after] = text.split(PROBING);
    const severity = probe === "warning" ? "warning" : "error";
    const isSaid = after?.split("\n").some((line) => simulator.readLine(line)?.severity === severity);
    return after !== undefined && (isSaid || ending.exitCode !== 0);
  };
  return probes
    .filter((probe) => !isSeen(probe))
    .map((probe) =>
      finding("unread-failure", `airlab cannot see ${PROBES[probe]} in a log of this ${simulator.name}.`, {
        hint: `Look in ${simulator.name}/probe.${probe}.log. If an option or a setting silences it, take that away.`,
      }),
    );
}

function withheld({ basis, ...result }: CheckResult, verdict: CheckResult["verdict"], why: Diagnostic[]): CheckResult {
  return { ...result, verdict, diagnostics: [...why, ...result.diagnostics] };
}

/** Coverage and injected bugs take builds that only the lab makes. */
function graded(outside: CheckResult, { verdict, stage, diagnostics, ...inside }: CheckResult): CheckResult {
  const { assertions, mutation, coverage } = inside;
  if (verdict === "pass") {
    const isPartial = ({ code }: Diagnostic): boolean => code === "not-graded";
    const more = outside.diagnostics.some(isPartial) ? [] : diagnostics.filter(isPartial);
    return { ...outside, stage, assertions, mutation, coverage, diagnostics: [...outside.diagnostics, ...more] };
  }
  if (verdict === "weak" && stage !== "run") {
    const why = diagnostics.filter((found) => isError(found) || /^(survivor|uncovered|unreached)$/.test(found.code));
    return { ...withheld(outside, verdict, why), stage, assertions, mutation, coverage };
  }
  const message = `The runs passed, but only the lab injects bugs and measures coverage, and there the task is ${verdict}.`;
  const hint = "To accept the runs alone, set `mutation: 0` and leave out `coverage`.";
  return withheld(outside, "unsupported", [finding("not-graded", message, { hint })]);
}
