import { createServer, request as http, type Server } from "node:http";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { exists } from "../system/files.ts";
import { IN_USE_NAME, RELAY_MOUNT, SOCKET_NAME } from "./paths.ts";
import { refuse } from "./reply.ts";

export const RELAY_SOCKET = join(RELAY_MOUNT, SOCKET_NAME);

/** Whether this container stands for an outside server. */
export const isRelayed = (): Promise<boolean> => exists(join(RELAY_MOUNT, IN_USE_NAME));

/** The lab's end of the relay. It checks nothing: the host's end does, out of the lab's reach. */
export function forwardingServer(socketPath: string): Server {
  return createServer((request, response) => {
    const { method, url: path, headers } = request;
    const sent = http({ socketPath, method, path, headers, agent: false }, (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      pipeline(reply, response, () => {});
    });
    sent.on("error", () => {
      if (!response.headersSent) refuse(response, 502, "The relay is not running. On the host, type `airlab up`.");
    });
    response.on("close", () => sent.destroy());
    request.pipe(sent);
  });
}
