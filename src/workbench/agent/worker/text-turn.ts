import { once } from "node:events";
import { request } from "node:http";
import { AirlabError, messageOf } from "../../../shared/error.ts";
import { BROKEN, openaiPieces, ServerError } from "../../../shared/model/reply.ts";
import { faultOf } from "../../../shared/solve/fault.ts";
import { blankTurn, type Question, silenceFault, type Turn } from "../../../shared/solve/worker.ts";

const RETRIES = 2;
const LOOP = { characters: 300, times: 4, every: 50 };

export interface TextSettings {
  url: string;
  model: string;
  silenceMs: number;
}

/** One request with no tools and no OpenCode. A reply that breaks is asked for again. */
export async function textTurn(settings: TextSettings, question: Question, signal: AbortSignal): Promise<Turn> {
  const turn = blankTurn();
  for (let retries = 0; ; retries++) {
    const silent = new AbortController();
    const silence = setTimeout(() => silent.abort(), settings.silenceMs);
    try {
      // Each round has its own seed, and these lie far from the next one's.
      const seed = question.seed === undefined ? undefined : question.seed + retries * 2 ** 20;
      await ask(settings, { ...question, seed }, turn, AbortSignal.any([signal, silent.signal]), silence);
    } catch (error) {
      const isBroken = error instanceof ServerError && error.isBrokenReply;
      if (signal.aborted) return { ...turn, cut: "stopped" };
      if (silent.signal.aborted) turn.error = silenceFault(settings.silenceMs);
      else if (isBroken && retries < RETRIES && !error.message.startsWith(BROKEN)) {
        turn.repairs.push({ kind: "retry", detail: error.message.slice(0, 200) });
        continue;
      } else {
        const what = isBroken ? BROKEN : "The model server failed";
        turn.error = faultOf(
          new AirlabError(`${what}: ${messageOf(error)}`, "Check that the server is up, and has this model."),
        );
      }
      Object.assign(turn, { said: "", steps: 0 });
    } finally {
      clearTimeout(silence);
    }
    return turn;
  }
}

async function ask(
  { url, model }: TextSettings,
  { text, examples = [], seed, temperature, maxTokens: max_tokens }: Question,
  turn: Turn,
  signal: AbortSignal,
  silence: NodeJS.Timeout,
): Promise<void> {
  const earlier = examples.flatMap(({ question, answer }) => [
    { role: "user", content: question },
    { role: "assistant", content: answer },
  ]);
  const messages = [...earlier, { role: "user", content: text }];
  const body = {
    model,
    messages,
    seed,
    temperature,
    max_tokens,
    stream: true,
    stream_options: { include_usage: true },
  };
  // Not fetch, which gives up after 300 s without headers.
  const sent = request(`${url}/chat/completions`, { method: "POST", signal, agent: false });
  const [reply] = await once(sent.on("error", () => {}).end(JSON.stringify(body)), "response");
  let said = "";
  let pieces = 0;
  try {
    for await (const piece of openaiPieces(reply)) {
      silence.refresh();
      said += piece.text ?? "";
      turn.steps = 1;
      if (piece.end) {
        turn.tokens = piece.end.tokens ?? turn.tokens;
        continue;
      }
      // The server counts only a reply that ends, and one that is stopped is an answer all the same.
      turn.tokens = { input: Math.round(text.length / 3), output: ++pieces };
      if (pieces % LOOP.every !== 0 || said.split(said.slice(-LOOP.characters)).length <= LOOP.times) continue;
      turn.cut = "loop";
      break;
    }
  } finally {
    // A server with no parser for thoughts leaves them in the text.
    turn.said = said.replace(/^\s*<think>[\s\S]*?(<\/think>|$)/, "").trim();
  }
}
