import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { readText, writeAtomically } from "../../../../shared/system/files.ts";
import { hashOf, splitHash } from "../../../../shared/system/hash.ts";
import type { Home } from "../../../home.ts";
import { modelName } from "../../lab-file/model-name.ts";
import { formatManifest } from "../manifest.ts";
import { blobsOf } from "../store.ts";
import { readProfile } from "./profile.ts";

/** What is known of a model, from its files and from `model check`. */
export interface ModelFindings {
  trainedContext?: number;
  /** Whether its makers gave it one. */
  hasTemperature?: boolean;
  /** Absent if it was not checked. */
  callsTools?: boolean;
}

const savedSchema = z.object({ format: z.literal(1), callsTools: z.boolean() });

/** By the model's content, so that a finding does not outlive the weights or the template. */
async function fileOf(home: Home, name: string): Promise<string> {
  const { hex } = splitHash(hashOf(formatManifest(await blobsOf(home.models, name))));
  return join(home.checked, `${hex}.json`);
}

export async function saveFindings(home: Home, name: string, callsTools: boolean): Promise<void> {
  const file = await fileOf(home, name);
  await mkdir(dirname(file), { recursive: true });
  await writeAtomically(file, JSON.stringify({ format: 1, callsTools }));
}

/** Nothing is known of a model whose files cannot be read. Ollama will say what is wrong with it. */
export async function findingsOn(home: Home, listed: string): Promise<ModelFindings> {
  const findings: ModelFindings = {};
  try {
    const name = modelName(listed);
    const { trainedContext, sampling } = await readProfile(home.models, name);
    Object.assign(findings, { trainedContext, hasTemperature: "temperature" in sampling });
    findings.callsTools = savedSchema.parse(JSON.parse(await readText(await fileOf(home, name)))).callsTools;
  } catch {}
  return findings;
}
