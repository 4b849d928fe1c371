import { createServer, type IncomingMessage, type Server } from "node:http";
import { messageOf } from "../../shared/error.ts";
import { ACTIVITY_ROUTE } from "../../shared/model/activity.ts";
import { ServerError } from "../../shared/model/reply.ts";
import { refuse, send } from "../../shared/relay/reply.ts";
import { ActivityLog } from "./activity-log.ts";
import { chat, type GatewayState } from "./chat.ts";
import { fail } from "./chat-reply.ts";
import { Overflows } from "./overflow.ts";
import { type Exchange, pass } from "./pass.ts";
import { ownChat } from "./servers/own-store.ts";
import type { ModelAddress } from "./upstream.ts";

const MAX_BODY_BYTES = 64_000_000;

export interface GatewayOptions {
  /** The protocol that the server speaks. */
  api?: "ollama" | "openai";
  /** The models of the lab's own Ollama. Without it, the server is behind the relay. */
  store?: string;
  activity?: ActivityLog;
}

/** Stands in front of a model server, answers chats, and passes on everything else as it is. It does not listen yet. */
export function gatewayServer(upstream: ModelAddress, context: number, options: GatewayOptions = {}): Server {
  const { api = "ollama", store, activity = new ActivityLog(() => {}) } = options;
  const state: GatewayState = { api, store, context, activity, overflows: new Overflows(), toolless: new Set() };
  return createServer((request, response) => {
    const gone = new AbortController();
    // The server then stops generating.
    response.on("close", () => gone.abort());
    route({ upstream, request, response, signal: gone.signal }, state).catch((error) => {
      const isRelayDown = !store && /^(ENOENT|ECONNREFUSED)$/.test(error.code) && !response.headersSent;
      if (isRelayDown) refuse(response, 502, "The relay is not running. On the host, type `airlab up`.");
      else fail(response, 502, { message: `The model server gave no answer: ${messageOf(error)}` });
    });
  });
}

async function route(exchange: Exchange, state: GatewayState): Promise<void> {
  const { request, response } = exchange;
  const asked = `${request.method} ${request.url?.split("?")[0]}`;
  if (asked === `GET ${ACTIVITY_ROUTE}`) return send(response, 200, state.activity.now());
  const store = asked === "POST /api/chat" && state.store;
  if (asked !== "POST /v1/chat/completions" && !store) return pass(exchange);
  const body = await readBody(request);
  if (!body) return fail(response, 400, { message: "The request is larger than 64 MB." });
  return store ? serveGateway(exchange, store, body) : chat(exchange, state, body);
}

/** Another lab's gateway gets what this one would: the model's own template, and replies that it can repair. */
async function serveGateway(exchange: Exchange, store: string, body: Buffer): Promise<void> {
  const { upstream, response, signal } = exchange;
  if (!body.includes('"from_gateway":true')) return pass(exchange, body);
  try {
    for await (const chunk of ownChat(upstream, store, JSON.parse(body.toString()), signal)) {
      response.write(`${JSON.stringify(chunk)}\n`);
    }
  } catch (error) {
    // As in Ollama, an error after status 200 is a reply that broke.
    if (!response.headersSent && !(error instanceof ServerError && error.isBrokenReply)) {
      response.statusCode = error instanceof ServerError ? error.status : 502;
    }
    response.write(`${JSON.stringify({ error: messageOf(error) })}\n`);
  }
  response.end();
}

async function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  return bytes > MAX_BODY_BYTES ? undefined : Buffer.concat(chunks);
}
