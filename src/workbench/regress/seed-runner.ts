import { gzipSync } from "node:zlib";
import type { Keeper } from "../../shared/check/kept-file.ts";
import { formatDiagnostic } from "../../shared/check/report.ts";
import { type Diagnostic, finding, isError, isLintWarning, isMadeUp } from "../../shared/check/result.ts";
import { type SeedOutcome, signatureOf } from "../../shared/regress/outcome.ts";
import { PACKED_COVERAGE } from "../../shared/regress/wire.ts";
import { SIMULATORS } from "../../shared/task/schema.ts";
import { assertionsIn } from "../judge/assertion-tally.ts";
import type { Examination } from "../judge/examine.ts";
import { foldDiagnostics } from "../judge/fold.ts";
import { type JudgeJob, withKeys } from "../judge/job.ts";
import { keepBytes } from "../judge/run/keep.ts";
import { runTest, type TestBuild, type TestResult } from "../judge/run-test.ts";

const MAX_NOTES = 50;
const FINDINGS = "findings.txt";

/** Runs the seeds of one test, each for a verdict of its own. */
export class SeedRunner {
  readonly #said = new Set<string>();
  /** Whether each assertion has been reported as exercised. */
  readonly #assertions = new Map<string, boolean>();
  #peakBytes?: number;

  constructor(
    private readonly job: JudgeJob & { keep: Keeper },
    private readonly build: TestBuild,
  ) {}

  /** The task's limit until a run has ended, and then twice the most that one took. */
  neededBytes = (): number => Math.min(this.job.snapshot.task.memory * 2 ** 30, 2 * (this.#peakBytes ?? Infinity));

  /** `failed` is the examination that a waveform would explain. */
  async run(seed: number, isLead: boolean): Promise<{ outcome: SeedOutcome; failed?: Examination }> {
    const { job, build } = this;
    const result = await runTest(withKeys(job, { seeds: [seed] }), build, { isLead });
    const { verdict, examined } = result;
    const runs = examined.flatMap((each) => each.runs);
    for (const { peakBytes } of runs) if (peakBytes > 0) this.#peakBytes = Math.max(this.#peakBytes ?? 0, peakBytes);
    const telling = examined.find((each) => each.verdict !== "pass") ?? examined[0];
    const run = telling?.runs.find((each) => each.verdict !== "pass") ?? telling?.runs[0];
    const outcome: SeedOutcome = {
      verdict,
      seconds: Number(runs.reduce((sum, { seconds }) => sum + seconds, 0).toFixed(3)),
      log: run?.log?.replace(/^\d+\//, "") ?? FINDINGS,
      notes: this.#newNotes(result.diagnostics),
    };
    if (verdict === "pass") return { outcome: { ...outcome, ...this.#evidenceOf(seed, result) } };

    const { unit } = build.admission;
    const folded = foldDiagnostics(result.diagnostics, unit);
    keepBytes(
      job.keep,
      `${seed}/${FINDINGS}`,
      Buffer.from(folded.map((found) => `${formatDiagnostic(found)}\n`).join("\n")),
    );
    const first = result.stage === "run" ? run?.first : undefined;
    const [error = finding(verdict, `The verdict is ${verdict}.`)] = first
      ? foldDiagnostics([first.error], unit)
      : folded.filter(isError);
    // From made-up values, the hint is what explains the failure.
    if (isMadeUp(run?.powerup)) error.hint = telling?.diagnostics.find(isError)?.hint;
    const dissent = folded.find(({ code }) => code === "disagree");
    if (dissent) error.hint = `${dissent.message} ${dissent.hint}`;
    const wasAlone =
      examined.length + result.aside.length < build.admission.views.length + build.admission.aside.length;
    const only =
      wasAlone && verdict !== "disagree" ? SIMULATORS.find((name) => name === telling?.simulator.name) : undefined;
    return { outcome: { ...outcome, failure: { error, time: first?.time, only } }, failed: first && telling };
  }

  /** What a run that passed adds to the task's coverage and to its exercised assertions. */
  #evidenceOf(seed: number, { examined }: TestResult): Pick<SeedOutcome, "coverage" | "assertions"> {
    const counts = examined.flatMap(({ runs }) => runs).find(({ coverage }) => coverage)?.coverage;
    if (counts) keepBytes(this.job.keep, `${seed}/${PACKED_COVERAGE}`, gzipSync(counts, { level: 1 }));
    const news = examined
      .slice(0, 1)
      .flatMap(assertionsIn)
      .filter(({ key, exercised }) => !this.#assertions.has(key) || (exercised && !this.#assertions.get(key)));
    for (const { key, exercised } of news) this.#assertions.set(key, exercised);
    return { coverage: counts && PACKED_COVERAGE, assertions: news.length > 0 ? news : undefined };
  }

  #newNotes(diagnostics: Diagnostic[]): Diagnostic[] | undefined {
    const news = diagnostics.filter((found) => {
      if (isError(found) || isLintWarning(found)) return false;
      const signature = signatureOf(found);
      // These bear on what a pass means, so no flood of warnings may push them out.
      const hasRoom = this.#said.size < MAX_NOTES || /^(waived|not-measured)$/.test(found.code);
      return hasRoom && !this.#said.has(signature) && this.#said.add(signature);
    });
    return news.length > 0 ? news.flatMap((found) => foldDiagnostics([found], this.build.admission.unit)) : undefined;
  }
}
