import type { ExecWorkload } from "./exec-workload.ts";

export interface AuditOptions {
  /** A shell line to run in place of the full workload, in the workbench or in `image`. */
  exec?: Pick<ExecWorkload, "line" | "onOutput"> & { image?: string; timeoutMs?: number };
  /** The line sees this folder. The full workload gets a copy of its OpenCode settings. */
  workspace?: string;
  /** Rule ids, or "all". */
  without?: string[];
  /** Step ids. A part of the workload can show a leak, but never gives `air-gapped`. */
  only?: string[];
  soakMs?: number;
}
