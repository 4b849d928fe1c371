import { printable } from "../../../shared/text/printable.ts";
import { describeAttempt } from "../traffic/describe-attempt.ts";
import type { JournalEntry } from "./entry.ts";

/** One line, safe for a terminal. */
export function describeEntry(entry: JournalEntry): string {
  const time = entry.time.slice(0, 19).replace("T", " ");
  return printable(`${time}Z  ${entry.user}  ${entry.kind.padEnd(8)}  ${detailOf(entry)}`);
}

function detailOf(entry: JournalEntry): string {
  const lab =
    "lab" in entry ? `${entry.purpose} lab ${entry.lab}${entry.workspace ? ` on ${entry.workspace}` : ""}` : "";
  switch (entry.kind) {
    case "start":
      return `${lab}, with ${entry.mounts.length} mounts${entry.relay ? ` and a relay to ${entry.relay}` : ""}`;
    case "attempt":
    case "repeat":
      return `${describeAttempt(entry)}; ${lab}`;
    case "gap":
      return `${entry.why}${lab && ` (${lab})`}`;
    case "changed":
      return `in ${entry.workspace}: ${entry.files.join(", ")}`;
    case "relay":
      return `${entry.state}, to ${entry.url}`;
    case "web":
      return `${entry.state}, on port ${entry.port}, for the lab on ${entry.workspace}`;
    case "approval":
      return entry.changes.join(" ");
    case "install":
      return `version ${entry.version} ${entry.result}; ${describeSigner(entry.signature, entry.signer)}`;
    case "rollback":
      return `from version ${entry.replaced} to ${entry.version}`;
    case "audit":
      return `${entry.verdict} (${entry.workload})`;
    case "dropped":
      return `entries up to ${entry.through.seq}, for room`;
    default:
      return lab;
  }
}

export function describeSigner(state: string, key?: string): string {
  if (state === "trusted") return `signed by the trusted key ${key}`;
  return key ? `signed by ${key}, which was NOT CHECKED` : "NOT SIGNED";
}
