import { once } from "node:events";
import { type IncomingMessage, type RequestOptions, request } from "node:http";

/** Where a model server listens: a port of the lab's loopback, or a Unix socket. */
export type ModelAddress = { port: number } | { socketPath: string };

export function optionsFor(upstream: ModelAddress, options: RequestOptions): RequestOptions {
  return { host: "127.0.0.1", agent: false, ...upstream, ...options };
}

/** Posts `body`, or gets when there is none. Not fetch, which gives up after 300 s of silence. */
export async function ask(
  upstream: ModelAddress,
  path: string,
  body?: object,
  signal?: AbortSignal,
): Promise<IncomingMessage> {
  const sent = request(optionsFor(upstream, { path, method: body ? "POST" : "GET", signal }));
  const [reply] = await once(sent.on("error", () => {}).end(body && JSON.stringify(body)), "response");
  return reply;
}
