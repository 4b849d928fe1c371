import type { ResultsFolder } from "../../results/folder.ts";
import type { MergedCoverage } from "../coverage.ts";
import type { RunJournal } from "../journal.ts";
import type { RegressOptions } from "../options.ts";
import type { PlannedTest, RegressPlan } from "../plan.ts";

/** All that a regression's verdict and reports follow from. */
export interface RegressEvidence {
  options: RegressOptions;
  /** What starts this airlab in a shell. */
  command: string;
  plan: RegressPlan;
  /** Those that this report is of. */
  tests: PlannedTest[];
  journal: Pick<RunJournal, "run" | "fault" | "labs">;
  folder: ResultsFolder;
  coverage?: MergedCoverage;
  seconds: number;
}
