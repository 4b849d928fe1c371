import type { Check, Step } from "../../evidence.ts";
import { describeMount } from "../../lab/mounts/mount.ts";
import { describeAttempt, targetOf } from "../../lab/traffic/describe-attempt.ts";
import { type JunitCase, junitFile, junitSuite } from "../../text/junit.ts";
import type { Markup } from "../../text/markup.ts";
import type { AuditReport } from "./schema.ts";
import { describeOrigin, HOST_CLAIMS, LAB_CLAIMS, sectionsOf } from "./summary.ts";

const RESULTS = { yes: "passed", no: "failure", "not shown": "skipped" } as const;
const VERDICTS = { "air-gapped": "passed", leaking: "failure", inconclusive: "error" } as const;

/** The file has a failure or an error exactly when the lab's verdict is not `air-gapped`. */
export function renderJunit(report: AuditReport): string {
  const { verdict, host } = report;
  const leaks = report.attempts.map(
    (attempt, index): JunitCase => ({
      name: `${index + 1}. ${attempt.protocol} ${targetOf(attempt)}`,
      result: "failure",
      text: describeAttempt(attempt),
    }),
  );
  const claims = [
    `${verdict}. ${LAB_CLAIMS[verdict]}`,
    ...report.outside.map((text) => `Outside the audit: ${text}`),
    ...(host ? [`The host, a separate claim: ${host.verdict}. ${HOST_CLAIMS[host.verdict]}`] : []),
    ...(report.origin ? [`Run by ${describeOrigin(report.origin)}.`] : []),
    ...(report.journal ? [`Journal: entry ${report.journal.seq}, ${report.journal.hash}`] : []),
    ...(report.mounts ?? []).map((mount) => `Mount in ${describeMount(mount)}`),
  ];
  const suites = [
    suite("verdict", [{ name: "the lab is air-gapped", result: VERDICTS[verdict], text: claims.join("\n") }]),
    ...sectionsOf(report).map(({ name, state, summary, checks }) => {
      const cases = name === "Silent" ? leaks : checks.map(caseOf);
      return suite(name.toLowerCase(), cases.length > 0 ? cases : [{ name, result: RESULTS[state], text: summary }]);
    }),
    suite(
      "not-exercised",
      report.notExercised.map((name) => ({ name, result: "skipped", text: "Not part of this workload." })),
    ),
  ];
  return junitFile("airlab audit", (report.ended - report.started) / 1000, suites);
}

function caseOf(check: Check | Step): JunitCase {
  return {
    name: check.title,
    result: check.ok ? "passed" : "failure",
    text: check.ok || !check.remedy ? check.detail : `${check.detail}\n${check.remedy}`,
    milliseconds: "started" in check ? check.ended - check.started : 0,
  };
}

const suite = (id: string, cases: JunitCase[]): Markup | undefined => junitSuite(id, `airlab.${id}`, cases);
