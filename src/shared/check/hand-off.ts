import * as z from "zod";

/** The simulators that need a licence server, and so cannot run in the lab. */
export const VENDORS = ["dsim", "vcs", "xcelium", "questa"] as const;
export type VendorName = (typeof VENDORS)[number];

/** Those that a hand-off has a run script for. */
export const OUTSIDE_SIMULATORS = [...VENDORS, "verilator", "icarus"] as const;
export type OutsideName = (typeof OUTSIDE_SIMULATORS)[number];

export const HAND_OFF_FILE = "handoff.json";

/** With the task, this gives the same folder again. The run script copies it beside the logs. */
export const handOffSchema = z.object({
  format: z.literal(1),
  secret: z.string().regex(/^[0-9a-f]{20}$/),
  test: z.string().optional(),
  seed: z.number().int().positive().optional(),
  /** The hash of each of the task's files, to say which have changed. */
  files: z.record(z.string(), z.string()),
});
export type HandOff = z.output<typeof handOffSchema>;

/** What the judge is asked: to write the folder, or with `logs` to judge what came back. */
export interface HandOffRequest extends HandOff {
  simulators: OutsideName[];
  /** By SIMULATOR/NAME.log, each in gzip and base64. */
  logs?: Record<string, string>;
}
