import { createHash, randomUUID } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { stat, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { badInput } from "../../../shared/error.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import type { Job } from "../../job.ts";
import type { Site } from "../../lab/site.ts";
import { requireSpace } from "../../system/space.ts";
import type { LockedModel } from "../lock/locked-model.ts";
import type { Staged } from "./store.ts";

/** One model on its way into the store. Nothing touches the store until all of it has been checked. */
export interface Intake {
  job: Job;
  scratch: string;
  /** The built lab. Only a conversion needs it. */
  site(): Promise<Site>;
  /** A chat format's name, or a file with a Jinja or an Ollama template. */
  template?: string;
  quantize?: string;
  /** The locked model that is being made again. It gets no layer that it was locked without. */
  restoring?: LockedModel;
}

/** Copies a file into the scratch folder and hashes it in one pass, so that a later change to it cannot matter. */
export async function stageFile(intake: Intake, source: string, type: string): Promise<Required<Staged>> {
  const { size } = await stat(source);
  await requireSpace(intake.scratch, size, `copying ${basename(source)}`);
  return stageStream(intake, bytesOf(source), { type, total: size, text: `Copying ${basename(source)}` });
}

export const bytesOf = (file: string, start = 0): AsyncIterable<Buffer> =>
  createReadStream(file, { start, highWaterMark: 1 << 20 });

export async function stageStream(
  { job, scratch }: Intake,
  input: AsyncIterable<Buffer>,
  { type, total, text }: { type: string; total: number; text: string },
): Promise<Required<Staged>> {
  const file = join(scratch, randomUUID());
  const hash = createHash("sha256");
  let done = 0;
  async function* measure(chunks: AsyncIterable<Buffer>) {
    for await (const chunk of chunks) {
      hash.update(chunk);
      done += chunk.length;
      job.progress({ type: "bytes", text, done, total });
      yield chunk;
    }
  }
  await pipeline(input, measure, createWriteStream(file, { flush: true }), { signal: job.signal });
  return { type, hash: `sha256:${hash.digest("hex")}`, bytes: done, file };
}

export async function stageText({ scratch }: Intake, text: string, type: string): Promise<Staged> {
  const file = join(scratch, randomUUID());
  await writeFile(file, text, { flush: true });
  return { type, hash: hashOf(text), bytes: Buffer.byteLength(text), file };
}

/** An option that a source cannot honour is refused, so that the lock never records one that had no effect. */
export function refuseOptions({ template, quantize }: Pick<Intake, "template" | "quantize">, what: string): void {
  if (quantize) throw badInput(`Only safetensors can be quantized, and ${what} is not.`, "Leave out --quantize.");
  if (template) throw badInput(`${what} is an Ollama model, and has its own template.`, "Leave out --template.");
}
