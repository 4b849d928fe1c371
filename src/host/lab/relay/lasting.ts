import { spawn } from "node:child_process";
import { once } from "node:events";
import { open, rm } from "node:fs/promises";
import { connect } from "node:net";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { AirlabError, badInput } from "../../../shared/error.ts";
import { SOCKET_NAME } from "../../../shared/relay/paths.ts";
import { exists, readText, writeAtomically } from "../../../shared/system/files.ts";
import { asset } from "../../assets.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { apiSchema, declaredUpstream } from "../../provision/lab-file/server.ts";
import { exclusively } from "../../system/mutex.ts";
import { isRunning, processStamp } from "../../system/owner.ts";
import { lastLines } from "../../system/program.ts";
import { listContainers, serviceOf } from "../containers.ts";
import { findRunningEngine } from "../engine/find-engine.ts";
import { writeJournal } from "../journal/append.ts";
import { requireAllowedServer } from "../site-policy/enforce.ts";
import { bridge, needsBridge } from "./bridge.ts";
import { claimFolder, folderOf, relayFolderOf, relayFolders } from "./folders.ts";
import { prepareFolder, withRelay } from "./listen.ts";

const START_WITHIN_MS = 60_000;

const stateSchema = z.object({
  format: z.literal(1),
  stamp: z.string(),
  url: z.string(),
  api: apiSchema,
  models: z.array(z.string()),
});
export type RelayState = z.output<typeof stateSchema>;

const pathsOf = (folder: string) => ({
  socket: join(folder, SOCKET_NAME),
  state: join(dirname(folder), "state.json"),
  log: join(dirname(folder), "log.txt"),
});

/** The relay that serves a folder now. */
export async function runningRelay(folder: string): Promise<RelayState | undefined> {
  const state = await readText(pathsOf(folder).state)
    .then((text) => stateSchema.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (!state || !isRunning(state.stamp)) return undefined;
  // Elsewhere a stamp is only a number, which another process may have by now.
  return process.platform === "linux" || (await isListening(pathsOf(folder).socket)) ? state : undefined;
}

export function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** A relay that runs is named even if lab.yaml has changed since. */
export async function relayStatus(
  folder?: string,
  declared?: string,
): Promise<{ url: string; running: boolean } | null> {
  const running = folder ? await runningRelay(folder) : undefined;
  const url = running?.url ?? declared;
  return url ? { url, running: running !== undefined } : null;
}

/** Serves lab.yaml's server, in place of any earlier relay, until the job is stopped or the socket is removed. */
export async function serveRelay(job: Job, lab: Lab): Promise<void> {
  const { server } = lab.config;
  const folder = await claimFolder(job.home, lab);
  if (!server || !folder) throw badInput(`${lab.file} names no server.`, "Add `server:`, as docs/relay.md shows.");
  const { socket, state } = pathsOf(folder);
  await stopRelay(folder);
  await exclusively(job, basename(dirname(folder)), async () => {
    await prepareFolder(folder, server.api);
    await withRelay(folder, declaredUpstream(server), async (path) => {
      await writeJournal(job, { kind: "relay", state: "started", url: server.url });
      await writeAtomically(state, JSON.stringify({ format: 1, stamp: processStamp(), ...server }));
      job.progress({ type: "step", text: `Relaying inference to ${server.url}` });
      const isBridged = needsBridge(await findRunningEngine(job));
      const bridged = new Set<string>();
      while (!job.signal.aborted && (await exists(socket))) {
        await requireAllowedServer(job.home, server.url);
        // A lab may not be up yet, or may be restarting.
        if (isBridged) await bridgeToLabs(job, folder, path, bridged).catch(() => {});
        await sleep(isBridged ? 1000 : 5000, undefined, job).catch(() => {});
      }
    }).finally(
      async () =>
        (await exists(job.home.journal)) && writeJournal(job, { kind: "relay", state: "stopped", url: server.url }),
    );
  });
}

/** `bridged` holds the containers that have a bridge. */
async function bridgeToLabs(job: Job, folder: string, socket: string, bridged: Set<string>): Promise<void> {
  const engine = await findRunningEngine(job);
  if (!engine) return;
  for (const info of (await listContainers(engine, job.home)).lasting) {
    const isServed = serviceOf(info) === "ollama" && info.State === "running" && relayFolderOf([info]) === folder;
    if (!isServed || bridged.has(info.Id)) continue;
    const { ended } = await bridge(engine.docker.getContainer(info.Id), socket, job.signal);
    bridged.add(info.Id);
    ended.then(() => bridged.delete(info.Id));
  }
}

/** Leaves running, in the background, the relay that this lab file declares, if any. */
export async function ensureRelay(job: Job, lab: Lab): Promise<void> {
  const { server } = lab.config;
  const folder = folderOf(job.home, lab);
  if (!server) return stopRelay(folder);
  const paths = pathsOf(folder);
  const isReady = async () => {
    const running = await runningRelay(folder);
    return isDeepStrictEqual(running, { ...running, ...server }) && exists(paths.socket);
  };
  if (await isReady()) return;

  await stopRelay(folder);
  await prepareFolder(folder, server.api);
  job.progress({ type: "notice", text: `Prompts will leave the lab, for the model server at ${server.url}.` });
  const log = await open(paths.log, "w");
  const child = spawn(process.execPath, [asset("bin/airlab.js"), "relay", "--lab", lab.file], {
    env: { ...process.env, AIRLAB_HOME: job.home.root },
    cwd: "/",
    detached: true,
    stdio: ["ignore", log.fd, log.fd],
  });
  child.on("error", () => {}).unref();
  await log.close();
  for (const deadline = Date.now() + START_WITHIN_MS; child.exitCode === null && Date.now() < deadline; ) {
    if (await isReady()) return;
    await sleep(50);
  }
  child.kill("SIGKILL");
  const cause = lastLines(await readText(paths.log), 5);
  throw new AirlabError(`The relay did not start:\n${cause}`, "Keep AIRLAB_HOME on a local disk.");
}

export async function stopRelays(home: Home): Promise<void> {
  await Promise.all((await relayFolders(home)).map(stopRelay));
}

export async function stopRelay(folder: string): Promise<void> {
  const stamp = (await runningRelay(folder))?.stamp;
  for (let waited = 0; stamp && isRunning(stamp); waited += 50) {
    if (waited % 5000 === 0) process.kill(Number.parseInt(stamp, 10), waited === 0 ? "SIGTERM" : "SIGKILL");
    await sleep(50);
  }
  // One that was killed leaves both.
  for (const file of [pathsOf(folder).socket, pathsOf(folder).state]) await rm(file, { force: true });
}
