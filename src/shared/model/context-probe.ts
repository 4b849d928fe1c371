import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { AirlabError } from "../error.ts";

/**
 * The number of tokens that `model` really gets through `/v1`. The prompt is longer than `expected`, and Ollama
 * cuts it without a word, so the count that comes back is the limit.
 */
export async function measureContext(
  url: string,
  model: string,
  expected: number,
  signal?: AbortSignal,
): Promise<number> {
  // No tokenizer joins a digit with the letter after it and the digit after that, so each pair is a token or more.
  const content = "7q".repeat(expected + 64);
  // Not fetch: it gives up after 300 s without headers, and a CPU can take longer.
  const sent = request(`${url}/chat/completions`, { method: "POST", signal });
  sent.end(JSON.stringify({ model, max_tokens: 1, messages: [{ role: "user", content }] }));
  const [response] = (await once(sent, "response")) as [IncomingMessage];
  const body = await text(response);
  const tokens: unknown = response.statusCode === 200 ? JSON.parse(body).usage?.prompt_tokens : undefined;
  if (typeof tokens === "number") return tokens;
  throw new AirlabError(`${model} gave no token count: ${body.slice(0, 300).trim()}`, "Type `airlab doctor`.");
}
