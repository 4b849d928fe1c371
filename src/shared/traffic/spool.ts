import type { NetworkAttempt } from "./snapshot.ts";

/**
 * A folder of the host that only the sentinel mounts. It leaves a file there for each event, which the host moves to
 * the journal, so an attempt is on disk whatever then becomes of the lab, the engine or the machine.
 */
export const SPOOL_MOUNT = "/spool";

/** While it runs, the sentinel keeps touching a file of this name, followed by the time at which it started. */
export const HEARTBEAT = "alive-";
export const HEARTBEAT_MS = 5000;

/** Without the command line, which may hold a prompt or a source. */
export type SpooledAttempt = Pick<
  NetworkAttempt,
  "protocol" | "host" | "address" | "port" | "process" | "container" | "count"
>;

export type SpoolEvent =
  { kind: "start" | "stop" } | ({ kind: "attempt" | "repeat" } & SpooledAttempt) | { kind: "gap"; why: string };
