import type { NetworkAttempt } from "../../../shared/traffic/snapshot.ts";
import type { Check, Step } from "../../evidence.ts";
import type { JournalHead } from "../../lab/journal/entry.ts";
import type { Mount } from "../../lab/mounts/mount.ts";

/** The workstation's own state: a claim apart from the lab's. */
export interface HostReport {
  format: 1;
  /** Exit codes 0, 1 and 3. */
  verdict: "air-gapped" | "connected" | "inconclusive";
  checks: Check[];
  /** What could not be read, and what this view cannot show. */
  notes: string[];
}

/** The result of an audit, as `--json` prints it. Times are milliseconds since 1970. */
export interface AuditReport {
  format: 1;
  verdict: "air-gapped" | "leaking" | "inconclusive";
  attempts: NetworkAttempt[];
  context: { tokens: number | null };
  started: number;
  ended: number;
  workload: { kind: "full" | "exec"; line?: string; image?: string; without: string[] };
  sealed: Check[];
  watched: Check[];
  exercised: Step[];
  notExercised: string[];
  notes: string[];
  /** What the lab used that lies outside the audit, such as a relayed model server. */
  outside: string[];
  /** `NetworkAttempt.rule` is the id of one of these. */
  rules: { id: string; stops: string }[];
  versions: Record<string, string>;
  images: Record<string, { digest: string; bytes: number }>;
  /** The lock's hash of lab.yaml's settings. Some, such as a model server, change no image. */
  config: string;
  engine: string;
  host?: HostReport;
  // A report from an earlier airlab lacks what follows.
  /** Every mount of the audited lab, and of the lab that was up beside it. */
  mounts?: Mount[];
  upMounts?: Mount[];
  /** Where it was made, and by whom. `installed` is the id of the installed version whose lab it is. */
  origin?: { host: string; user: string; version: string; installed?: string };
  /** The journal's entry for this audit. */
  journal?: JournalHead;
  /** In a saved report: the hash of each page that was made from it. */
  pages?: Record<string, string>;
}
