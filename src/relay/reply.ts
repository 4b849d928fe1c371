import type { ServerResponse } from "node:http";

/** An error in OpenAI's form, which OpenCode shows to its user. */
export function refuse(response: ServerResponse, status: number, message: string): void {
  send(response, status, { error: { message: `airlab: ${message}`, type: "airlab_relay" } });
}

export function send(response: ServerResponse, status: number, value: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
}
