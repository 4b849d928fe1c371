import type { Share } from "../statistics.ts";
import type { EvalReport, ModelScore } from "./scores.ts";

/** A column of the table of models, on the terminal and on the page. */
export interface ScoreColumn {
  title: string;
  meaning: string;
  of(score: ModelScore): Share | string | null | undefined;
}

export const percent = (share: number): string => `${Math.round(share * 100)}%`;
export const intervalOf = ({ low, high }: Share): string => `${Math.floor(low * 100)}-${Math.ceil(high * 100)}`;

export function columnsOf({ suite, options: { samples, baseline } }: EvalReport): ScoreColumn[] {
  const column = (title: string, meaning: string, of: ScoreColumn["of"]) => ({ title, meaning, of });
  const mean = (of: (per: NonNullable<ModelScore["perSample"]>) => string) => (score: ModelScore) =>
    score.perSample && of(score.perSample);
  const all = suite.tasks.length;
  return [
    column("tasks", "tasks that have all their runs", ({ tasks }) => (tasks === all ? `${all}` : `${tasks} of ${all}`)),
    baseline && column("baseline", "samples that one bare request solved", (score) => score.baseline),
    column("pass@1", "samples whose first round passed", (score) => score.passAt1),
    column("solved", "samples that passed after the loop", (score) => score.afterLoop),
    samples > 1 &&
      column(`pass@${samples}`, "tasks on which some first round passed", (score) => score.passAtK.at(-1)?.firstRound),
    samples > 1 &&
      column(`solved@${samples}`, "tasks that some sample solved", (score) => score.passAtK.at(-1)?.afterLoop),
    column(
      "rounds",
      "mean for a sample",
      mean(({ rounds }) => rounds.toFixed(1)),
    ),
    column(
      "tokens",
      "mean for a sample, in and out",
      mean(({ tokens }) => (tokens.input + tokens.output).toFixed(0)),
    ),
    column(
      "seconds",
      "mean for a sample, with the judging",
      mean(({ seconds }) => seconds.toFixed(0)),
    ),
  ].filter((one) => one !== false);
}

/** What was asked, in a line. */
export function settingsOf({ options: { samples, mode, seed, maxRounds, timeoutMs } }: EvalReport): string {
  return `--samples ${samples} --mode ${mode} --seed ${seed} --max-rounds ${maxRounds} --timeout ${timeoutMs / 1000}s`;
}

export function unfinished({ done, planned }: EvalReport): string | undefined {
  if (done === planned) return undefined;
  return `Not complete: ${done} of ${planned} runs have a result. The same command without --fresh does the rest.`;
}
