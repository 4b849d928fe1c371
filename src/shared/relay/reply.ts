import type { ServerResponse } from "node:http";

/** An error in the form that the route's clients read. OpenCode shows it to its user. */
export function refuse(response: ServerResponse, status: number, message: string): void {
  const text = `airlab: ${message}`;
  send(response, status, {
    error: response.req.url?.startsWith("/api/") ? text : { message: text, type: "airlab_relay" },
  });
}

export function send(response: ServerResponse, status: number, value: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
}
