/** Something that tried to reach a network. Equal tries by the same command are one attempt with a count. */
export interface NetworkAttempt {
  /** "dns", "tcp", "udp", "icmp", another IP protocol, or "unknown" for what only the kernel counted. */
  protocol: string;
  host?: string;
  /** For DNS, the resolver, unless it was the lab's own. */
  address?: string;
  port?: number;
  /** Absent when the sender could not be named; `unnamed` then says why. */
  process?: string;
  count: number;
  command?: string;
  container?: string;
  unnamed?: string;
  /** What was spoken ("tls", "proxy", "ntp"), or the DNS record types. */
  detail?: string;
  /** The id of the workload step. */
  step?: string;
  /** A step that ran at the same time, where the sender does not show which of the two made the attempt. */
  orStep?: string;
  /** The id of the policy rule that stops it. */
  rule?: string;
  /** Milliseconds since 1970. */
  first: number;
  last: number;
  /** When it happened, as [time, count] in order. `assignSteps` uses this up. */
  bursts?: [number, number][];
}

/** All that the sentinel has seen since it started. */
export interface TrafficSnapshot {
  format: 1;
  started: number;
  taken: number;
  attempts: NetworkAttempt[];
  /** Packets for the outside or for a resolver, by the kernel's count. */
  counted: number;
  /** How many of those reached the sentinel. */
  logged: number;
  /** Sends that the kernel refused for want of a route, which leave no packet. */
  unrouted: number;
  /** Tries that came after the table was full. `attempts` holds them as one row for each protocol. */
  overflow: number;
  /** What has gone wrong with the sentinel itself. */
  faults: string[];
}

/** A try made on purpose, as the sentinel should record it. */
export interface Canary extends Pick<NetworkAttempt, "protocol" | "host" | "address" | "port"> {
  kind: string;
}

export interface CanaryRun {
  phase: "before" | "after";
  started: number;
  ended: number;
  sent: Canary[];
  /** Why some or all were not sent. */
  error?: string;
}

export interface Namespace {
  interfaces: string[];
  /** Live processes, without the reader itself. */
  processes: { pid: number; container: string; process: string; command: string }[];
}
