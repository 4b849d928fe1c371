import { spawn } from "node:child_process";
import { once } from "node:events";
import { open, rm } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { ContainerInfo } from "dockerode";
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

const pathsOf = ({ root }: Home) => ({
  folder: join(root, "relay", "lab"),
  socket: join(root, "relay", "lab", SOCKET_NAME),
  state: join(root, "relay", "state.json"),
  log: join(root, "relay", "log.txt"),
});

/** The folder of the relay that the lasting lab may mount: none, unless lab.yaml names a server. */
export function declaredFolder(home: Home, lab: Lab): string | undefined {
  return lab.config.server && pathsOf(home).folder;
}

export function mountsRelay(home: Home, containers: ContainerInfo[]): boolean {
  return containers.some(({ Mounts }) => Mounts.some(({ Source }) => Source === pathsOf(home).folder));
}

/** The relay that serves this home's lasting lab now. */
export async function runningRelay(home: Home): Promise<RelayState | undefined> {
  const state = await readText(pathsOf(home).state)
    .then((text) => stateSchema.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (!state || !isRunning(state.stamp)) return undefined;
  // Elsewhere a stamp is only a number, which another process may have by now.
  return process.platform === "linux" || (await isListening(pathsOf(home).socket)) ? state : undefined;
}

function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** A relay that runs is named even if lab.yaml has changed since. */
export async function relayStatus(home: Home, lab: Lab): Promise<{ url: string; running: boolean } | null> {
  const running = await runningRelay(home);
  const url = running?.url ?? lab.config.server?.url;
  return url ? { url, running: running !== undefined } : null;
}

/** Serves lab.yaml's server, in place of any earlier relay, until the job is stopped or the socket is removed. */
export async function serveRelay(job: Job, lab: Lab): Promise<void> {
  const { server } = lab.config;
  if (!server) throw badInput(`${lab.file} names no server.`, "Add `server:`, as docs/relay.md shows.");
  const { folder, socket, state } = pathsOf(job.home);
  await stopRelay(job.home);
  await exclusively(job, "relay", async () => {
    await prepareFolder(folder, server.api);
    await withRelay(folder, declaredUpstream(server), async (path) => {
      await writeJournal(job, { kind: "relay", state: "started", url: server.url });
      await writeAtomically(state, JSON.stringify({ format: 1, stamp: processStamp(), ...server }));
      job.progress({ type: "step", text: `Relaying inference to ${server.url}` });
      while (!job.signal.aborted && (await exists(socket))) {
        await requireAllowedServer(job.home, server.url);
        // The lab may not be up yet, or may be restarting.
        if (needsBridge()) await bridgeToLab(job, path).catch(() => {});
        await sleep(needsBridge() ? 1000 : 5000, undefined, job).catch(() => {});
      }
    }).finally(
      async () =>
        (await exists(job.home.journal)) && writeJournal(job, { kind: "relay", state: "stopped", url: server.url }),
    );
  });
}

async function bridgeToLab(job: Job, socket: string): Promise<void> {
  const engine = await findRunningEngine(job);
  const listed = engine ? (await listContainers(engine, job.home)).lasting : [];
  const ollama = listed.find((info) => serviceOf(info) === "ollama" && info.State === "running");
  if (!engine || !ollama || !mountsRelay(job.home, [ollama])) return;
  await (await bridge(engine.docker.getContainer(ollama.Id), socket, job.signal)).ended;
}

/** Leaves running, in the background, the relay that lab.yaml declares, and no other. */
export async function ensureRelay(job: Job, lab: Lab): Promise<void> {
  const { server } = lab.config;
  if (!server) return stopRelay(job.home);
  const paths = pathsOf(job.home);
  const isReady = async () => {
    const running = await runningRelay(job.home);
    return isDeepStrictEqual(running, { ...running, ...server }) && exists(paths.socket);
  };
  if (await isReady()) return;

  await stopRelay(job.home);
  await prepareFolder(paths.folder, server.api);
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

export async function stopRelay(home: Home): Promise<void> {
  const stamp = (await runningRelay(home))?.stamp;
  for (let waited = 0; stamp && isRunning(stamp); waited += 50) {
    if (waited % 5000 === 0) process.kill(Number.parseInt(stamp, 10), waited === 0 ? "SIGTERM" : "SIGKILL");
    await sleep(50);
  }
  // One that was killed leaves both.
  for (const file of [pathsOf(home).socket, pathsOf(home).state]) await rm(file, { force: true });
}
