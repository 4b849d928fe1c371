import { join } from "node:path";
import { OWN_TEMPLATE_TYPE, ownTemplateSchema } from "../../../shared/model/own-template.ts";
import { blobPath, manifestPath } from "../../../shared/model/store-paths.ts";
import { readText } from "../../../shared/system/files.ts";
import { openThought } from "../thoughts.ts";
import { ask, type ModelAddress } from "../upstream.ts";
import { chunksOf, type OllamaChat, type OllamaChunk } from "./ollama-chat.ts";
import { promptRenderer } from "./render.ts";

const PARAMS_TYPE = "application/vnd.ollama.image.params";

/** The text of each of a model's small layers that the gateway reads. Ollama says what is wrong with a model that has none. */
async function layersOf(store: string, model: string): Promise<Map<string, string>> {
  const name = model.toLowerCase().replace(/^[^:]*$/, "$&:latest");
  const manifest = await readText(join(store, manifestPath(name))).catch(() => '{"layers":[]}');
  const layers: { mediaType: string; digest: string }[] = JSON.parse(manifest).layers;
  const wanted = layers.filter(({ mediaType }) => [PARAMS_TYPE, OWN_TEMPLATE_TYPE].includes(mediaType));
  const read = async ({ mediaType, digest }: (typeof layers)[number]) =>
    [mediaType, await readText(join(store, blobPath(digest)))] as const;
  return new Map(await Promise.all(wanted.map(read)));
}

/** `/api/chat` on the lab's own Ollama, which no one else uses, and whose models' files are at hand. */
export async function* ownChat(
  upstream: ModelAddress,
  store: string,
  chat: OllamaChat,
  signal: AbortSignal,
): AsyncGenerator<OllamaChunk> {
  const layers = await layersOf(store, chat.model);
  const { repeat_penalty = 1, stop = [] } = JSON.parse(layers.get(PARAMS_TYPE) ?? "{}");
  // Ollama's default penalty of 1.1 works against code, which must repeat its names and digits.
  const options: OllamaChat["options"] = { repeat_penalty, ...chat.options };
  if (Array.isArray(options.stop)) options.stop = [...options.stop, ...stop];
  const { model, format, truncate, messages, tools } = chat;
  const settings = { model, options, format, stream: true, truncate, shift: truncate };

  const own = layers.get(OWN_TEMPLATE_TYPE);
  if (!own || messages.some(({ images }) => images?.length)) {
    const body = { ...chat, ...settings, logprobs: Boolean(tools?.length) };
    return yield* chunksOf(await ask(upstream, "/api/chat", body, signal));
  }
  const prompt = promptRenderer(ownTemplateSchema.parse(JSON.parse(own)))(chat);
  let opening = openThought(prompt);
  const reply = await ask(upstream, "/api/generate", { ...settings, prompt, raw: true }, signal);
  for await (const { response = "", ...chunk } of chunksOf(reply)) {
    yield { ...chunk, message: { role: "assistant", content: opening + response } };
    opening = "";
  }
}
