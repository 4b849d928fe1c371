import * as z from "zod";
import { type AssertionSummary, type Diagnostic, TASK_VERDICTS } from "../check/result.ts";
import { SIMULATORS } from "../task/schema.ts";

const place = { file: z.string().optional(), line: z.number().optional(), column: z.number().optional() };
const diagnostic: z.ZodType<Diagnostic> = z.object({
  ...place,
  severity: z.enum(["error", "warning", "note"]),
  code: z.string(),
  message: z.string(),
  tool: z.enum([...SIMULATORS, "slang", "airlab"]),
  confidence: z.enum(["high", "medium", "low"]),
  ...{ source: z.string().optional(), hint: z.string().optional(), count: z.number().optional() },
});
const assertion: z.ZodType<AssertionSummary & { key: string }> = z.object({
  ...place,
  key: z.string(),
  name: z.string(),
  exercised: z.boolean(),
});
/** A file in the run's folder. */
const file = z.string().regex(/^\w[\w.-]*$/);

/** The values of some signals, at each time around a failure at which one of them changed. */
const picture = z.object({
  timescale: z.string(),
  time: z.number(),
  names: z.array(z.string()),
  rows: z.array(z.object({ time: z.number(), values: z.array(z.string()) })),
});

/** What came of one seed of one test. */
export const outcomeSchema = z.object({
  verdict: z.enum(TASK_VERDICTS),
  seconds: z.number(),
  log: file,
  waves: file.optional(),
  /** The same outcome follows with its waveform, which can take minutes to build. */
  awaitsWaves: z.boolean().optional(),
  coverage: file.optional(),
  failure: z
    .object({
      error: diagnostic,
      /** In simulation time. */
      time: z.string().optional(),
      /** The one that ran, if another could have. */
      only: z.enum(SIMULATORS).optional(),
      picture: picture.optional(),
    })
    .optional(),
  /** These two have only what earlier seeds of the test, in the same lab, did not show. */
  notes: z.array(diagnostic).optional(),
  assertions: z.array(assertion).optional(),
});

export type SeedOutcome = z.output<typeof outcomeSchema>;
export type WavePicture = z.output<typeof picture>;

const EXPONENTS = ["s", "ms", "us", "ns", "ps", "fs"];

/** Failures with the same place and words are one, whatever their values and times. */
export function signatureOf({ code, file, line, message }: Diagnostic): string {
  const words = (message.split("\n", 1)[0] ?? "")
    // Python goes on to show the values, in any form.
    .replace(/\(time .*|(?<=\w(Error|Exception)): .*/, "")
    .replace(/-?\b(0x)?[\da-fxz_]+\b|'s?[bodh][\da-fxz_]+|\d+/gi, "#")
    .replace(/[\s#]+/g, " ");
  return JSON.stringify([code, file, line, words.trim()]);
}

/** How soon a run failed, for comparing runs of one testbench. */
export function failureTime({ failure }: Pick<SeedOutcome, "failure">): number {
  const [, amount, unit = "s"] = /^([\d.]+) *([munpf]?s)?/.exec(failure?.time ?? "") ?? [];
  return amount ? Number(amount) / 1000 ** EXPONENTS.indexOf(unit) : Number.MAX_VALUE;
}
