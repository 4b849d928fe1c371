import * as z from "zod";
import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import { plainTexts } from "../instrument/dumps.ts";
import type { JudgeJob } from "../job.ts";
import { isInstalled, runTool } from "../run/confined.ts";
import { placeIn, type Unit } from "../source/unit.ts";
import { writeTexts } from "./simulator.ts";

const messages = z.array(z.object({ severity: z.string(), message: z.string(), location: z.string().optional() }));
const answers = new WeakMap<Unit, Promise<Diagnostic[] | undefined>>();

/**
 * What slang finds illegal in a unit: nothing, if it is legal. Undefined if the lab has no slang, or it gave no answer.
 * It is asked only when a simulator refuses, so a good run pays nothing for it.
 */
export function illegalities(job: JudgeJob, unit: Unit): Promise<Diagnostic[] | undefined> {
  if (!answers.has(unit)) answers.set(unit, isInstalled("slang") ? ask(job, unit) : Promise.resolve(undefined));
  return answers.get(unit) as Promise<Diagnostic[] | undefined>;
}

async function ask(job: JudgeJob, unit: Unit): Promise<Diagnostic[] | undefined> {
  const texts = plainTexts(unit);
  const { output, exitCode } = await runTool(
    [
      ...["slang", "--single-unit", "--top", job.snapshot.task.top, "--timescale", "1ns/1ps", "--std", "latest"],
      ...["-Wnone", "--quiet", "--diag-json", "-", ...texts.keys()],
    ],
    { cwd: writeTexts(job, texts), signal: job.signal, seconds: 120 },
  );
  if (exitCode === 0) return [];
  if (!output.startsWith("[")) return undefined;
  return messages
    .parse(JSON.parse(output.slice(0, output.lastIndexOf("]") + 1)))
    .filter(({ severity }) => /error|fatal/.test(severity))
    .map(({ message, location = "" }) =>
      finding(/^expected |^unexpected /.test(message) ? "syntax" : "elaboration", message, {
        ...placeIn(unit, location),
        tool: "slang",
      }),
    );
}
