import { once } from "node:events";
import { createServer, request as http, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { request as https } from "node:https";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { messageOf } from "../../../shared/error.ts";
import { refuse, send } from "../../../shared/relay/reply.ts";
import { type Api, isCloudModel, socketOf, type Upstream } from "../../provision/lab-file/server.ts";
import { screenRequest } from "./screen.ts";

/** What the lab may ask for, and the form of its body. No other part of a request picks a URL. */
const ROUTES = new Map<string, Api>([
  ["POST /v1/chat/completions", "openai"],
  ["POST /v1/completions", "openai"],
  ["POST /v1/embeddings", "openai"],
  ["POST /api/chat", "ollama"],
  ["GET /api/ps", "ollama"],
]);
const MAX_BODY_BYTES = 32_000_000;
const LIST_WITHIN_MS = 10_000;

/** The host's end of the relay. It does not listen yet. */
export function relayServer(upstream: Upstream): Server {
  return createServer((request, response) => {
    const gone = new AbortController();
    // The server then stops generating.
    response.on("close", () => gone.abort());
    answer(upstream, request, response, gone.signal).catch((error) => {
      // A stream that was cut must not look whole.
      if (response.headersSent) return response.destroy();
      refuse(response, 502, `The model server at ${upstream.url} gave no answer: ${messageOf(error) || error.code}`);
    });
  });
}

async function answer(
  upstream: Upstream,
  request: IncomingMessage,
  response: ServerResponse,
  signal: AbortSignal,
): Promise<void> {
  const route = `${request.method} ${request.url}`;
  if (route === "GET /api/tags") {
    return send(response, 200, { models: (await modelsOf(upstream)).map((name) => ({ name, model: name })) });
  }
  if (route === "GET /v1/models") {
    const data = (await modelsOf(upstream)).map((id) => ({ id, object: "model" }));
    return send(response, 200, { object: "list", data });
  }
  const form = ROUTES.get(route);
  if (!form || (form === "ollama" && upstream.api !== "ollama")) {
    return refuse(response, 403, `The relay passes only inference, and not ${route.slice(0, 100)}.`);
  }

  let body: string | undefined;
  if (request.method === "POST") {
    const text = await readBody(request);
    if (text === undefined) return refuse(response, 413, "The request is larger than 32 MB.");
    const screened = screenRequest(text, upstream, form);
    if ("refusal" in screened) return refuse(response, screened.status, screened.refusal);
    body = screened.body;
  }
  const reply = await ask(upstream, request.url ?? "", signal, body);
  const status = reply.statusCode ?? 502;
  if (status >= 300 && status < 400) throw new Error("it redirects, and the relay follows no redirect.");
  // Ollama has this route, and answers 404 there only for a model that it lacks.
  if (status === 404 && route === "POST /api/chat") {
    const said = (await readBody(reply))?.slice(0, 200).trim();
    return refuse(
      response,
      404,
      `${upstream.url} answered ${said}. Check the model's name, or write api: openai in lab.yaml.`,
    );
  }
  response.writeHead(status, { "content-type": reply.headers["content-type"] ?? "application/json" }).flushHeaders();
  await pipeline(reply, response);
}

async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** Not fetch, which gives up after 300 s of silence. No header of the lab's is passed on. */
export async function ask(
  upstream: Upstream,
  path: string,
  signal: AbortSignal,
  body?: string,
): Promise<IncomingMessage> {
  const { key, connect } = upstream;
  const socketPath = socketOf(upstream.url);
  const url = socketPath ? "http://127.0.0.1/v1" : upstream.url;
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  const options = {
    method: body ? "POST" : "GET",
    headers,
    signal,
    socketPath,
    ...(connect ? { createConnection: connect } : { agent: false }),
  };
  const target = path.startsWith("/v1/") ? url + path.slice("/v1".length) : url.replace(/\/v1$/, "") + path;
  const sent = (url.startsWith("https:") ? https : http)(target, options);
  const [reply] = await once(sent.on("error", () => {}).end(body), "response");
  return reply;
}

/** lab.yaml's list needs no request. A server that lists nothing can still be asked for a model by name. */
export async function modelsOf(upstream: Upstream): Promise<string[]> {
  if (upstream.models) return upstream.models;
  try {
    const reply = await ask(upstream, "/v1/models", AbortSignal.timeout(LIST_WITHIN_MS));
    const { data } = (await json(reply)) as { data: { id: string }[] };
    return data.map(({ id }) => String(id)).filter((name) => !isCloudModel(name));
  } catch {
    return [];
  }
}
