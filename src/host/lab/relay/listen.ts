import { once } from "node:events";
import { chmod, mkdir, open, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { IN_USE_NAME, SOCKET_NAME } from "../../../shared/relay/paths.ts";
import { writeAtomically } from "../../../shared/system/files.ts";
import type { Api, Upstream } from "../../provision/lab-file/server.ts";
import { relayServer } from "./server.ts";

/**
 * Makes the folder that the ollama container mounts. That container may run as another user, so the folder is open
 * to all, and the one above it keeps the host's other users out. With no `api`, the lab runs its own Ollama.
 */
export async function prepareFolder(folder: string, api: Api | undefined): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await chmod(dirname(folder), 0o700);
  await chmod(folder, 0o755);
  if (api) await writeAtomically(join(folder, IN_USE_NAME), api);
}

/** Serves the relay on the socket in a prepared folder, while `work` runs. */
export async function withRelay<T>(
  folder: string,
  upstream: Upstream,
  work: (socket: string) => Promise<T>,
): Promise<T> {
  const socket = join(folder, SOCKET_NAME);
  const server = relayServer(upstream);
  const handle = await open(folder);
  try {
    await rm(socket, { force: true });
    // A socket's path may have only 108 bytes, and AIRLAB_HOME may be longer.
    const path = process.platform === "linux" ? `/proc/self/fd/${handle.fd}/${SOCKET_NAME}` : socket;
    await once(server.listen(path), "listening");
    await chmod(socket, 0o666);
    return await work(path);
  } finally {
    server.close().closeAllConnections();
    await handle.close();
  }
}
