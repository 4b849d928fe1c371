import { once } from "node:events";
import { createServer, request as http, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { request as https } from "node:https";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { messageOf } from "../error.ts";
import { isCloudModel, type Upstream } from "./config.ts";
import { refuse, send } from "./reply.ts";
import { screenRequest } from "./screen.ts";

/** What the lab may post, and where that goes below the server's address. No other part of a request picks a URL. */
const INFERENCE = new Map(
  ["/chat/completions", "/completions", "/embeddings"].map((path) => [`POST /v1${path}`, path]),
);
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
  const path = INFERENCE.get(route);
  if (!path) return refuse(response, 403, `The relay passes only inference, and not ${route.slice(0, 100)}.`);

  const body = await readBody(request);
  if (body === undefined) return refuse(response, 413, "The request is larger than 32 MB.");
  const screened = screenRequest(body, upstream);
  if ("refusal" in screened) return refuse(response, screened.status, screened.refusal);
  const reply = await ask(upstream, path, signal, screened.body);
  const status = reply.statusCode ?? 502;
  if (status >= 300 && status < 400) throw new Error("it redirects, and the relay follows no redirect.");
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
async function ask({ url, key }: Upstream, path: string, signal: AbortSignal, body?: string): Promise<IncomingMessage> {
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  const options = { method: body ? "POST" : "GET", headers, signal, agent: false };
  const sent = (url.startsWith("https:") ? https : http)(url + path, options);
  const [reply] = await once(sent.on("error", () => {}).end(body), "response");
  return reply;
}

/** lab.yaml's list needs no request. A server that lists nothing can still be asked for a model by name. */
async function modelsOf(upstream: Upstream): Promise<string[]> {
  if (upstream.models) return upstream.models;
  try {
    const reply = await ask(upstream, "/models", AbortSignal.timeout(LIST_WITHIN_MS));
    const { data } = (await json(reply)) as { data: { id: string }[] };
    return data.map(({ id }) => String(id)).filter((name) => !isCloudModel(name));
  } catch {
    return [];
  }
}
