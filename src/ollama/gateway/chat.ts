import { json } from "node:stream/consumers";
import { ServerError } from "../../shared/model/reply.ts";
import type { ActivityLog } from "./activity-log.ts";
import { answer, type Backend } from "./answer.ts";
import { fail, ReplyWriter } from "./chat-reply.ts";
import { type ChatRequest, readChat } from "./chat-request.ts";
import { isOverflow, type Overflows } from "./overflow.ts";
import { type Exchange, pass } from "./pass.ts";
import { ollamaBackend } from "./servers/ollama.ts";
import { chunksOf } from "./servers/ollama-chat.ts";
import { openaiBackend } from "./servers/openai.ts";
import { ownChat } from "./servers/own-store.ts";
import { ask, type ModelAddress } from "./upstream.ts";

/** What a gateway keeps from one request to the next. */
export interface GatewayState {
  api: "ollama" | "openai";
  store?: string;
  context: number;
  activity: ActivityLog;
  overflows: Overflows;
  toolless: Set<string>;
}

/** Answers one request to `/v1/chat/completions`. */
export async function chat(exchange: Exchange, state: GatewayState, body: Buffer): Promise<void> {
  const { upstream, request: incoming, response, signal } = exchange;
  const { api, activity, overflows, toolless } = state;
  const request = readChat(body);
  if (typeof request === "string") {
    return api === "openai" ? pass(exchange, body) : fail(response, 400, { message: request });
  }
  const session = String(incoming.headers["x-session-affinity"] ?? incoming.headers["x-session-id"] ?? "");
  const stopReading = activity.reading(request);
  try {
    if (api === "openai" && !hasCallsToRepair(request)) return await pass(exchange, body, () => stopReading());
    await answer(request, {
      backend: backendFor(exchange, state, body),
      writer: new ReplyWriter(request, response),
      signal,
      toolless,
      record: (repair) => activity.record(request.model, repair),
      onPiece: stopReading,
    });
    overflows.fitted(request, session);
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    if (!isOverflow(error.message)) return fail(response, error.status, { message: error.message });
    const limit = api === "ollama" ? await loadedContext(upstream, request.model) : undefined;
    fail(response, 400, overflows.refuse(request, session, limit));
  } finally {
    stopReading(false);
  }
}

/** Several choices, and log probabilities, cannot be carried through a repair. */
const hasCallsToRepair = ({ tools, tool_choice, n, logprobs }: ChatRequest): boolean =>
  Boolean(tools?.length) && tool_choice !== "none" && (n ?? 1) === 1 && !logprobs;

function backendFor({ upstream, signal }: Exchange, { api, store, context }: GatewayState, body: Buffer): Backend {
  if (api === "openai") return openaiBackend(upstream, JSON.parse(body.toString()), signal);
  return ollamaBackend(async function* (chat) {
    yield* store ? ownChat(upstream, store, chat, signal) : chunksOf(await ask(upstream, "/api/chat", chat, signal));
  }, context);
}

async function loadedContext(upstream: ModelAddress, model: string): Promise<number | undefined> {
  const { models = [] } = (await json(await ask(upstream, "/api/ps")).catch(() => ({}))) as {
    models?: { name: string; context_length: number }[];
  };
  return models.find(({ name }) => [model, `${model}:latest`].includes(name))?.context_length;
}
