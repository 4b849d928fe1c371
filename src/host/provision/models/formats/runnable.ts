import { dirname } from "node:path";
import { AirlabError, badInput } from "../../../../shared/error.ts";
import { IMAGE } from "../../../../shared/policy/image.ts";
import { peek, type Remote } from "../download.ts";
import type { Intake } from "../stage.ts";
import { runInOllamaImage } from "./converter-container.ts";
import { architectureIn } from "./gguf.ts";

const START_BYTES = 4096;

/**
 * Refuses, before their download, GGUF weights that the lab's Ollama cannot load. Ollama has no list to ask, but it
 * cannot load an architecture whose name is nowhere in its programs. A lab that is not built refuses nothing.
 */
export async function requireRunnable(intake: Intake, label: string, weights: Remote): Promise<void> {
  if (intake.restoring) return;
  const site = await intake.site().catch((error) => {
    if (!(error instanceof AirlabError)) throw error;
  });
  const architecture = site && architectureIn(await peek(intake.job, weights, START_BYTES));
  if (!site || !architecture || !/^[\w.-]+$/.test(architecture)) return;
  const search = ["grep", "-rqaF", "--", architecture, dirname(dirname(IMAGE.ollama))];
  if ((await runInOllamaImage(intake.job, site, search)).exitCode !== 1) return;
  throw badInput(
    `Ollama ${site.lab.config.versions.ollama} cannot run ${label}, whose architecture is ${architecture}.`,
    "Raise versions.ollama in lab.yaml, or serve the model with llama.cpp or vLLM, and name that under `server`.",
  );
}
