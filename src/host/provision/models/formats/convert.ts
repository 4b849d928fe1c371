import { chmod, link, mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { AirlabError, badInput } from "../../../../shared/error.ts";
import { blobPath } from "../../../../shared/model/store-paths.ts";
import { exists, readText } from "../../../../shared/system/files.ts";
import { hashFile } from "../../../../shared/system/hash.ts";
import { lastLines } from "../../../system/program.ts";
import { Type } from "../manifest.ts";
import type { Intake } from "../stage.ts";
import { blobsOf, hasBlob, type Staged } from "../store.ts";
import { assemble } from "./assemble.ts";
import { runConverter } from "./converter-container.ts";
import { jinjaInFiles } from "./jinja.ts";
import { withPreTokenizer } from "./pre-tokenizer.ts";
import { checkSafetensors, isSafetensors, readJson } from "./safetensors.ts";

/** Ollama writes the GGUF and then copies it, and quantizing does both again at about half the size. */
export const CONVERSION_ROOM = 2.2;
export const QUANTIZATIONS = ["q8_0", "q4_K_M", "q4_K_S"];

const NAME = "converted:latest";
const anyObject = z.record(z.string(), z.unknown());
const anyList: z.ZodType = z.array(anyObject);

/** Has Ollama turn safetensors into GGUF. `files` maps each name to a file on the scratch folder's disk. */
export async function convert(intake: Intake, files: Map<string, string>, label: string): Promise<Staged[]> {
  for (const [name, file] of files) if (isSafetensors(name)) await checkSafetensors(file, name);
  const [jinja, generation] = [files.get("chat_template.jinja"), files.get("generation_config.json")];
  const extras = {
    jinja: jinja && (await readText(jinja)),
    ownJinja: await jinjaInFiles(files),
    generation: generation ? await readJson(generation, "generation_config.json", anyObject) : undefined,
  };
  intake.job.progress({ type: "step", text: `Converting ${label}, in a container with no network` });
  const { store, failure } = await create(intake, files, label);
  const made = failure ? undefined : (await blobsOf(store, NAME)).find(({ type }) => type === Type.weights);
  if (!made || !(await hasBlob(store, made))) {
    throw new AirlabError(`Ollama could not convert ${label}:\n${failure ?? ""}`, "Add a GGUF of this model instead.");
  }
  const weights = { ...made, file: join(store, blobPath(made.hash)) };
  return assemble(intake, await withPreTokenizer(intake, weights, files.get("tokenizer.json"), label), label, extras);
}

/** Ollama looks at the architecture first, so the small files are enough to learn this before a long download. */
export async function requireConvertible(intake: Intake, files: Map<string, string>, label: string): Promise<void> {
  await create(intake, files, label);
}

async function create(intake: Intake, files: Map<string, string>, label: string) {
  const site = await intake.site();
  const store = await mkdtemp(join(intake.scratch, "store-"));
  await mkdir(join(store, "blobs"));
  const inputs = new Map(files);
  // Without a file of this kind, Ollama would not start to convert.
  if (![...inputs.keys()].some(isSafetensors)) {
    inputs.set("model.safetensors", join(store, "empty"));
    await writeFile(join(store, "empty"), "");
  }
  const digests: Record<string, string> = {};
  for (const [name, file] of inputs) {
    if (name.endsWith(".json")) await readJson(file, name, name === "modules.json" ? anyList : anyObject);
    const hash = await hashFile(file);
    digests[name] = hash;
    await chmod(file, 0o644);
    if (!(await exists(join(store, blobPath(hash))))) await link(file, join(store, blobPath(hash)));
  }
  const request = { model: NAME, files: digests, quantize: intake.quantize, stream: false };
  const { exitCode, stdout, stderr } = await runConverter(intake.job, site, store, request);
  const [, architecture] = /unsupported architecture\W*(\w*)/.exec(stdout) ?? [];
  if (architecture !== undefined) {
    throw badInput(
      `Ollama ${site.lab.config.versions.ollama} cannot convert ${label}, whose architecture is ${architecture || "not stated"}.`,
      "Add a GGUF of this model instead (often OWNER/NAME-GGUF, or from llama.cpp's convert_hf_to_gguf.py), or its Ollama name.",
    );
  }
  return { store, failure: exitCode === 0 ? undefined : lastLines(stdout || stderr, 6) || "  It was killed." };
}
