import { createServer, type Server } from "node:http";
import { join } from "node:path";
import { BRIDGED_SOCKET, IN_USE_NAME, RELAY_MOUNT, SOCKET_NAME } from "../shared/relay/paths.ts";
import { exists, readText } from "../shared/system/files.ts";
import type { ActivityLog } from "./gateway/activity-log.ts";
import { gatewayServer } from "./gateway/gateway.ts";

const IN_USE = join(RELAY_MOUNT, IN_USE_NAME);

/** Whether this container stands for an outside server. */
export const isRelayed = (): Promise<boolean> => exists(IN_USE);

export async function relaySocket(): Promise<string> {
  return (await exists(BRIDGED_SOCKET)) ? BRIDGED_SOCKET : join(RELAY_MOUNT, SOCKET_NAME);
}

/**
 * The lab's end of the relay. It checks nothing: the host's end does, out of the lab's reach. That end may be
 * replaced while the lab is up, so it is looked up for each request.
 */
export function labEnd(context: number, activity?: ActivityLog): Server {
  const servers = new Map<string, Server>();
  return createServer(async (request, response) => {
    const [api, socketPath] = await Promise.all([readText(IN_USE).catch(() => ""), relaySocket()]);
    const server =
      servers.get(api + socketPath) ??
      gatewayServer({ socketPath }, context, { api: api === "ollama" ? api : "openai", activity });
    servers.set(api + socketPath, server);
    server.emit("request", request, response);
  });
}
