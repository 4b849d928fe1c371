import { join } from "node:path";
import type { LabConfig } from "../lab/config.ts";
import { declaredUpstream, endpointUpstream } from "./config.ts";
import { prepareFolder, withRelay } from "./listen.ts";

export interface RelayOptions {
  /** An OpenAI-compatible server, as the host reaches it. Inside, 127.0.0.1:11434/v1 then leads there. */
  endpoint?: string;
  /** Runs the lab's own Ollama, though lab.yaml names a server. An `endpoint` is then on the socket alone. */
  ownOllama?: boolean;
}

/** Serves the relay of one throwaway lab from this process. `work` gets its folder, if the lab has one. */
export async function withOwnRelay<T>(
  scratch: string,
  { server }: LabConfig,
  { endpoint, ownOllama, ollama }: RelayOptions & { ollama?: boolean },
  work: (folder?: string) => Promise<T>,
): Promise<T> {
  const upstream =
    endpoint === undefined ? server && !ownOllama && declaredUpstream(server) : endpointUpstream(endpoint);
  if (!upstream || ollama === false) return work();
  const folder = join(scratch, "relay");
  await prepareFolder(folder, !ownOllama);
  return withRelay(folder, upstream, () => work(folder));
}
