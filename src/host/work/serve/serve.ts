import { once } from "node:events";
import { chmod, lstat, mkdir, rm } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { AirlabError, badInput, Exit } from "../../../shared/error.ts";
import { ifPresent } from "../../../shared/system/files.ts";
import type { Job } from "../../job.ts";
import type { RunningLab } from "../../lab/containers.ts";
import { followLog } from "../../lab/engine/log.ts";
import { writeJournal } from "../../lab/journal/append.ts";
import { behindDoor } from "../../lab/relay/door.ts";
import { isListening } from "../../lab/relay/lasting.ts";
import { relayServer } from "../../lab/relay/server.ts";
import type { Site } from "../../lab/site.ts";
import { withThrowawayLab } from "../../lab/throwaway.ts";
import { parseLogLine } from "../../lab/traffic/client.ts";
import { describeAttempt } from "../../lab/traffic/describe-attempt.ts";
import { socketOf } from "../../provision/lab-file/server.ts";

/** Each is a process in the lab while its request waits. */
const MAX_CONNECTIONS = 100;
const USUAL_SOCKET = "/run/airlab/model.sock";

/** A lab with its own Ollama, which sees none of the host's folders. */
export function modelSite(site: Site): Site {
  return { ...site, lab: { ...site.lab, config: { ...site.lab.config, server: undefined, mounts: undefined } } };
}

/** The path to listen on, once it is known to be free: `typed`, or else the one that lab.yaml's server has. */
export async function claimSocket({ lab }: Site, typed?: string): Promise<string> {
  const path = typed === undefined ? (socketOf(lab.config.server?.url ?? "") ?? USUAL_SOCKET) : resolve(typed);
  if (!socketOf(`unix:${path}`))
    throw badInput(`${path} cannot be a socket.`, "Give --socket a path of under 108 bytes.");
  const found = await ifPresent(lstat(path));
  if (found && (!found.isSocket() || (await isListening(path))))
    throw badInput(`${path} is taken.`, "Stop what listens there, or give --socket another path.");
  await mkdir(dirname(path), { recursive: true, mode: 0o755 });
  return path;
}

/** Lets the relays of other labs use a sealed lab's Ollama, through a socket, until the job is stopped. */
export function serveModels(job: Job, site: Site, socket: string): Promise<void> {
  const url = `unix:${socket}`;
  return withThrowawayLab(job, site, { purpose: "serve", models: job.home.models }, async (lab) => {
    const over = new AbortController();
    const signal = AbortSignal.any([job.signal, over.signal]);
    const { ollama } = lab.containers;
    // Whoever reaches the socket is screened as a lab is, so no user can pull, create or unload a model.
    const server = relayServer(behindDoor(ollama));
    server.maxConnections = MAX_CONNECTIONS;
    try {
      await rm(socket, { force: true });
      await once(server.listen(socket), "listening");
      await chmod(socket, 0o666);
      await writeJournal(job, { kind: "relay", state: "started", url });
      job.progress({ type: "step", text: `Serving the models of a sealed lab at ${url}` });
      await Promise.race([ollama.wait({ abortSignal: signal }), refuseAttempts(lab, signal)]).catch(
        (error) => job.signal.aborted || Promise.reject(error),
      );
      if (!job.signal.aborted) throw new AirlabError("The model lab has stopped.", "Run this again.");
    } finally {
      server.close().closeAllConnections();
      over.abort();
      await writeJournal(job, { kind: "relay", state: "stopped", url });
    }
  });
}

async function refuseAttempts({ containers }: RunningLab, signal: AbortSignal): Promise<void> {
  for await (const line of await followLog(containers.sentinel, signal)) {
    const attempt = parseLogLine(line);
    if (!attempt) continue;
    const message = `The model lab made an attempt, and serves no more: ${describeAttempt(attempt)}`;
    throw new AirlabError(message, "See `airlab journal`, as this account.", Exit.no);
  }
}
