import { Exit, type ExitCode } from "../../shared/error.ts";
import type { Check } from "../evidence.ts";
import type { AuditReport } from "./report/schema.ts";

export type AuditVerdict = AuditReport["verdict"];

export const EXIT_OF: Record<AuditVerdict, ExitCode> = {
  "air-gapped": Exit.yes,
  leaking: Exit.no,
  inconclusive: Exit.couldNotRun,
};

/** `air-gapped` needs evidence for each claim, so an empty list of checks never gives it. */
export function verdictOf({
  sealed,
  watched,
  exercised,
  attempts,
}: Pick<AuditReport, "sealed" | "watched" | "exercised" | "attempts">): AuditVerdict {
  if (sealed.some(({ ok }) => !ok) || attempts.length > 0) return "leaking";
  const holds = (checks: Check[]) => checks.length > 0 && checks.every(({ ok }) => ok);
  return [sealed, watched, exercised].every(holds) ? "air-gapped" : "inconclusive";
}
