import { request as http, type IncomingMessage, type ServerResponse } from "node:http";
import { pipeline } from "node:stream";
import { type ModelAddress, optionsFor } from "./upstream.ts";

export interface Exchange {
  upstream: ModelAddress;
  request: IncomingMessage;
  response: ServerResponse;
  signal: AbortSignal;
}

/** Passes a request on, and its reply back, as they are. `body` is the request's, if that was read already. */
export function pass(
  { upstream, request, response, signal }: Exchange,
  body?: Buffer,
  onData?: () => void,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const { method, url: path, headers } = request;
    const sent = http(optionsFor(upstream, { method, path, headers, signal }), (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      pipeline(reply, response, () => resolve());
      if (onData) reply.once("data", onData);
    }).on("error", reject);
    if (body) sent.end(body);
    else request.pipe(sent);
  });
}
