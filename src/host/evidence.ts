/** One thing that was looked at, and what was found. */
export interface Check {
  id: string;
  title: string;
  ok: boolean;
  detail: string;
  remedy?: string;
}

/** One piece of the workload. Times are milliseconds since 1970. */
export interface Step extends Check {
  started: number;
  ended: number;
}
