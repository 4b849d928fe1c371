import { type ClientRequest, request as http, type IncomingMessage, type ServerResponse } from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { splice } from "../../../shared/relay/splice.ts";
import { DATA_HEADERS } from "./policy.ts";

/** Neither the secret nor anything about the browser goes into the lab. */
const SENT =
  /^(accept|content-type|content-length|last-event-id|x-opencode-[\w-]+|sec-websocket-(key|version|protocol))$/;
/** A header can have a browser redirect, preload, report or store, so only these pass: OpenCode's cursor for long lists. */
const RETURNED = ["x-next-cursor"];
/** No browser runs or renders these. */
const INERT = /^(application\/json|text\/event-stream|text\/plain)\b/;

function send(
  { method, url, headers }: IncomingMessage,
  lab: Duplex,
  more: Record<string, string> = {},
): ClientRequest {
  const kept = Object.entries(headers).filter(([name]) => SENT.test(name));
  return http({
    method,
    path: url,
    headers: { ...Object.fromEntries(kept), host: "127.0.0.1", ...more },
    createConnection: () => lab,
  });
}

/** Passes on a call of the page's script. What comes back is data, whatever the lab says it is. */
export function forward(request: IncomingMessage, response: ServerResponse, lab: Duplex): void {
  const refuse = (): void =>
    void (response.headersSent ? response.destroy() : response.writeHead(502, DATA_HEADERS).end());
  const sent = send(request, lab).on("error", refuse).on("upgrade", refuse);
  sent.on("response", (reply) => {
    const { statusCode: status = 0, headers } = reply;
    if (status < 200 || status > 599 || (status >= 300 && status < 400)) return refuse();
    const own = RETURNED.flatMap((name) => (headers[name] ? [[name, headers[name]]] : []));
    const type = INERT.exec(headers["content-type"] ?? "")?.[0] ?? "application/octet-stream";
    response.writeHead(status, { ...Object.fromEntries(own), ...DATA_HEADERS, "content-type": type }).flushHeaders();
    pipeline(reply, response, () => {});
  });
  response.on("close", () => lab.destroy());
  request.pipe(sent);
}

/** The same for the WebSocket of the page's terminal. */
export function forwardSocket(request: IncomingMessage, browser: Duplex, lab: Duplex): void {
  const refuse = (): void => void browser.destroy();
  browser.on("close", () => lab.destroy());
  const sent = send(request, lab, { connection: "Upgrade", upgrade: "websocket" })
    .on("error", refuse)
    .on("response", refuse);
  sent.end().on("upgrade", ({ headers }, socket, head) => {
    const accept = /^[\w+/=]{28}$/.exec(headers["sec-websocket-accept"] ?? "")?.[0];
    if (!accept) return refuse();
    browser.write(
      `HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
    browser.write(head);
    splice(browser, socket);
  });
}
