import { type Rule, ruleFor } from "../../shared/policy/rules.ts";
import { assignSteps } from "../lab/traffic/assign-steps.ts";
import { analyzeTraffic } from "../lab/traffic/watched.ts";
import type { Observation } from "./observe.ts";
import type { AuditReport } from "./report/schema.ts";
import { verdictOf } from "./verdict.ts";

export type Findings = Pick<AuditReport, "verdict" | "attempts" | "sealed" | "watched" | "exercised">;

/** The verdict and its grounds, from what was seen and nothing else. `without` names the rules that were dropped. */
export function findingsOf(seen: Observation, rules: Rule[], without: string[]): Findings {
  const traffic = analyzeTraffic(seen);
  const likeliestFirst = rules.toSorted((a, b) => Number(without.includes(b.id)) - Number(without.includes(a.id)));
  const attempts = assignSteps(traffic.attempts, seen.steps).map((attempt) => ({
    ...attempt,
    rule: ruleFor(attempt, likeliestFirst),
  }));
  const watched = seen.canaries.length > 0 ? traffic.watched : [];
  const grounds = { attempts, sealed: seen.sealed, watched, exercised: seen.steps };
  return { verdict: verdictOf(grounds), ...grounds };
}
