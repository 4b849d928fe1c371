import { createServer, request as http, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import { json } from "node:stream/consumers";
import { messageOf } from "../../shared/error.ts";
import { type OllamaChunk, replyTranslator } from "./chat-reply.ts";
import { type ChatRequest, chatRequestSchema, toOllama } from "./chat-request.ts";
import { isOverflow, type Overflow, Overflows } from "./overflow.ts";
import { ask, type ModelAddress, optionsFor, records } from "./upstream.ts";

const MAX_BODY_BYTES = 64_000_000;

/** Stands in front of Ollama, and passes on everything but `/v1/chat/completions` as it is. It does not listen yet. */
export function gatewayServer(upstream: ModelAddress, context: number): Server {
  const overflows = new Overflows();
  return createServer((request, response) => {
    const gone = new AbortController();
    // Ollama then stops generating.
    response.on("close", () => gone.abort());
    const isChat = request.method === "POST" && request.url?.split("?")[0] === "/v1/chat/completions";
    const exchange = { upstream, request, response, signal: gone.signal };
    (isChat ? chat(exchange, context, overflows) : pass(exchange)).catch((error) =>
      fail(response, 502, { message: `Ollama gave no answer: ${messageOf(error)}` }),
    );
  });
}

interface Exchange {
  upstream: ModelAddress;
  request: IncomingMessage;
  response: ServerResponse;
  signal: AbortSignal;
}

function pass({ upstream, request, response, signal }: Exchange): Promise<void> {
  return new Promise((resolve, reject) => {
    const { method, url: path, headers } = request;
    const sent = http(optionsFor(upstream, { method, path, headers, signal }), (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      pipeline(reply, response, () => resolve());
    });
    request.pipe(sent.on("error", reject));
  });
}

async function chat(
  { upstream, request, response, signal }: Exchange,
  context: number,
  overflows: Overflows,
): Promise<void> {
  const body = await readChat(request);
  if (typeof body === "string") return fail(response, 400, { message: body });
  const session = String(request.headers["x-session-affinity"] ?? request.headers["x-session-id"] ?? "");
  const reply = await ask(upstream, "/api/chat", toOllama(body, context), signal);
  const translate = replyTranslator(body);
  for await (const chunk of records<OllamaChunk>(reply)) {
    if (chunk.error !== undefined) {
      if (!isOverflow(chunk.error)) return fail(response, reply.statusCode ?? 502, { message: chunk.error.trim() });
      return fail(response, 400, overflows.refuse(body, session, await loadedContext(upstream, body.model)));
    }
    if (!response.headersSent) {
      overflows.fitted(body, session);
      response.writeHead(200, { "content-type": body.stream ? "text/event-stream" : "application/json" });
    }
    for (const value of translate(chunk)) response.write(body.stream ? event(value) : JSON.stringify(value));
    if (chunk.done) return void response.end(body.stream ? "data: [DONE]\n\n" : "");
  }
  throw new Error("its reply was cut short.");
}

/** The request, or what is wrong with it. */
async function readChat(request: IncomingMessage): Promise<ChatRequest | string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (bytes > MAX_BODY_BYTES) return "The request is larger than 64 MB.";
  try {
    const { data, error } = chatRequestSchema.safeParse(JSON.parse(Buffer.concat(chunks).toString()));
    return data ?? `Bad request: ${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}.`;
  } catch {
    return "The request is not JSON.";
  }
}

async function loadedContext(upstream: ModelAddress, model: string): Promise<number | undefined> {
  const { models } = (await json(await ask(upstream, "/api/ps"))) as {
    models: { name: string; context_length: number }[];
  };
  return models.find(({ name }) => [model, `${model}:latest`].includes(name))?.context_length;
}

const event = (value: object) => `data: ${JSON.stringify(value)}\n\n`;

/** An error in OpenAI's form. A stream that has begun ends with it, so that it does not look whole. */
function fail(response: ServerResponse, status: number, refusal: Overflow): void {
  const body = { error: { ...refusal, type: status < 500 && status >= 400 ? "invalid_request_error" : "api_error" } };
  if (response.headersSent) response.end(event(body));
  else
    response.writeHead(status < 400 ? 502 : status, { "content-type": "application/json" }).end(JSON.stringify(body));
}
