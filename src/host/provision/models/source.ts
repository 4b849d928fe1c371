import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { badInput } from "../../../shared/error.ts";
import { exists, ifPresent } from "../../../shared/system/files.ts";
import { modelName } from "../lab-file/model-name.ts";

export type ModelSource =
  | { from: "registry"; name: string }
  | { from: "hub"; repository: string; variant?: string; revision?: string }
  | { from: "local"; path: string };

const HUB_PREFIX = /^(hf:(\/\/)?|(https?:\/\/)?(www\.)?(hf\.co|huggingface\.co)\/)/i;
const OLLAMA_PREFIX = /^(ollama:(\/\/)?|(https?:\/\/)?(www\.|registry\.)?ollama\.(com|ai)\/)/i;
const REPOSITORY = /^(\w[\w-]{0,95}\/\w[\w.-]{0,95})(?::(\w[\w./-]{0,199}))?$/;
/** A page of the hub, as a browser shows it: the repository, or a GGUF file in it. */
const HUB_PAGE = /^([^/]+\/[^/]+)\/(?:tree\/main|(?:blob|resolve)\/main\/(.+\.gguf))$/i;

/** What the user means. Anything that looks like a path stays on this machine, even when it is mistyped. */
export async function parseSource(typed: string, cwd = process.cwd()): Promise<ModelSource> {
  const text = typed.trim();
  const path = resolve(cwd, typed);
  if (text && (await exists(path).catch(() => false))) return { from: "local", path };
  const bare = (prefix: RegExp) => text.replace(prefix, "").replace(/\/?([?#].*)?$/, "");
  if (HUB_PREFIX.test(text))
    return hubSource(bare(HUB_PREFIX).replace(HUB_PAGE, (_, repo, file) => (file ? `${repo}:${file}` : repo)));
  if (OLLAMA_PREFIX.test(text)) return { from: "registry", name: modelName(bare(OLLAMA_PREFIX)) };
  if (/^\w+:\/\//.test(text)) {
    throw badInput(
      "A model cannot be added from that address.",
      "Download the file and add it, or set HF_ENDPOINT or AIRLAB_MODEL_REGISTRY to your mirror and give the model's name.",
    );
  }
  const [first = "", ...rest] = text.split("/");
  const isPath =
    /^[./~]|\\|\/$|^[^:]*\.(gguf|safetensors|bin)$/i.test(text) ||
    (rest.length > 0 &&
      (!REPOSITORY.test(text) || (await ifPresent(stat(resolve(cwd, first))))?.isDirectory() === true));
  if (isPath) throw badInput(`${path} does not exist.`, "Check the path. For Hugging Face, write hf.co/OWNER/NAME.");
  return rest.length > 0 && first !== "library" ? hubSource(text) : { from: "registry", name: modelName(text) };
}

export function hubSource(text: string): ModelSource & { from: "hub" } {
  const [, repository, variant] = REPOSITORY.exec(text) ?? [];
  if (repository) return { from: "hub", repository, variant };
  throw badInput(
    `"${text.slice(0, 200)}" is not a Hugging Face repository.`,
    "Write OWNER/NAME, or OWNER/NAME:Q4_K_M.",
  );
}
