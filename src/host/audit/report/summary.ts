import type { Check } from "../../evidence.ts";
import type { AuditReport, HostReport } from "./schema.ts";

/** One of the four things that "air-gapped" means. */
export interface ReportSection {
  name: "Sealed" | "Watched" | "Exercised" | "Silent";
  state: "yes" | "no" | "not shown";
  summary: string;
  checks: Check[];
}

export const LAB_CLAIMS: Record<AuditReport["verdict"], string> = {
  "air-gapped": "The lab was sealed, watched and exercised, and nothing in it tried to reach a network.",
  leaking: "The lab is not sealed, or something in it tried to reach a network.",
  inconclusive: "No attempt was seen, but the lab was not fully watched or exercised. This is not a pass.",
};

export const HOST_CLAIMS: Record<HostReport["verdict"], string> = {
  "air-gapped": "This machine has no live link, radio, route, name server or proxy.",
  connected: "This machine is not air-gapped: it has a live link or radio.",
  inconclusive: "No live link was found, but the machine is set up for a network or could not be fully read.",
};

export const LIMITS = [
  "The verdict covers these images, doing this workload, for this long. A timer that fires later, or a feature that was not exercised, is not covered.",
  "It is about the lab. The workstation, its engine and its other programs are a separate claim.",
  "It trusts the kernel, the container engine and airlab itself. It does not cover an escape from a container, or a side channel.",
  "Software that checks for a real network first, or that detects the audit, may stay silent here and speak elsewhere.",
  "Files that the lab writes in the workspace are not inspected. What is later run or copied from there is outside the lab.",
];

export function sectionsOf(report: AuditReport): ReportSection[] {
  const watched = part("Watched", report.watched, "check");
  const tries = report.attempts.reduce((sum, { count }) => sum + count, 0);
  const found = `${plural(report.attempts.length, "attempt")}${tries > report.attempts.length ? `, ${tries} tries in all` : ""}`;
  // Silence means nothing unless someone was listening.
  const quiet = watched.state === "yes" ? "yes" : "not shown";
  const silent: ReportSection =
    report.attempts.length > 0
      ? { name: "Silent", state: "no", summary: found, checks: [] }
      : { name: "Silent", state: quiet, summary: quiet === "yes" ? "no attempt" : "not watched", checks: [] };
  return [part("Sealed", report.sealed, "check"), watched, part("Exercised", report.exercised, "step"), silent];
}

export function describeWorkload({ workload: { kind, line, image, without } }: Pick<AuditReport, "workload">): string {
  return [
    kind === "full" ? "the full audit" : `the command: ${line}`,
    image && `in the image ${image}`,
    without.length > 0 && `without the ${without.length > 1 ? "rules" : "rule"} ${without.join(", ")}`,
  ]
    .filter(Boolean)
    .join(", ");
}

export function describeOrigin({ host, user, version, installed }: NonNullable<AuditReport["origin"]>): string {
  return `${user} on ${host}, with airlab ${version}${installed ? ` (installed version ${installed})` : ""}`;
}

export function seconds(milliseconds: number): string {
  return `${(milliseconds / 1000).toFixed(1)} s`;
}

function part(name: ReportSection["name"], checks: Check[], noun: string): ReportSection {
  if (checks.length === 0) return { name, state: "not shown", summary: "not run", checks };
  const passed = checks.filter(({ ok }) => ok).length;
  const summary = `${passed} of ${plural(checks.length, noun)} passed`;
  return { name, state: passed === checks.length ? "yes" : "no", summary, checks };
}

function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
