import type { NetworkAttempt } from "../../../shared/traffic/snapshot.ts";
import type { Check, Step } from "../../evidence.ts";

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
}
