import { join } from "node:path";
import type { Container } from "dockerode";
import type { LabConfig } from "../../provision/lab-file/lab-schema.ts";
import { declaredUpstream, endpointUpstream } from "../../provision/lab-file/server.ts";
import type { Engine } from "../engine/engine.ts";
import { bridge, needsBridge } from "./bridge.ts";
import { behindDoor } from "./door.ts";
import { prepareFolder, withRelay } from "./listen.ts";

export interface RelayOptions {
  /** An OpenAI-compatible server, as the host reaches it. Inside, 127.0.0.1:11434/v1 then leads there. */
  endpoint?: string;
  /** Runs the lab's own Ollama, though lab.yaml names a server. An `endpoint` is then on the socket alone. */
  ownOllama?: boolean;
  /** The ollama container of another sealed lab of this home, which then answers in place of this lab's. */
  sharedOllama?: Container;
}

export interface OwnRelay {
  folder: string;
  url: string;
  /** To be called once the ollama container runs. */
  connect(engine: Engine, container: Container, signal: AbortSignal): Promise<unknown>;
}

/** Serves the relay of one throwaway lab from this process, if the lab has one. */
export async function withOwnRelay<T>(
  scratch: string,
  { server }: LabConfig,
  { endpoint, ownOllama, sharedOllama, ollama }: RelayOptions & { ollama?: boolean },
  work: (relay?: OwnRelay) => Promise<T>,
): Promise<T> {
  const outside =
    endpoint === undefined ? server && !ownOllama && declaredUpstream(server) : endpointUpstream(endpoint);
  const upstream = sharedOllama ? behindDoor(sharedOllama) : outside;
  if (!upstream || ollama === false) return work();
  const folder = join(scratch, "relay");
  await prepareFolder(folder, ownOllama ? undefined : upstream.api);
  return withRelay(folder, upstream, (socket) =>
    work({
      folder,
      url: sharedOllama ? "a sealed lab of this home" : upstream.url,
      connect: async (engine, container, signal) => needsBridge(engine) && bridge(container, socket, signal),
    }),
  );
}
