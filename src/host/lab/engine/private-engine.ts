import { spawn } from "node:child_process";
import { lstat, mkdir, open, rm, symlink, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AirlabError } from "../../../shared/error.ts";
import { exists, ifPresent, readText } from "../../../shared/system/files.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import type { Lock } from "../../provision/lock/lock-file.ts";
import { exclusively, isHeld } from "../../system/mutex.ts";
import { bootId, processStamp } from "../../system/owner.ts";
import { lastLines } from "../../system/program.ts";
import { removeTree } from "../../system/scratch.ts";
import { tryCommand } from "../../system/try-command.ts";
import { connect, type Engine, statusOf } from "./engine.ts";
import { configurePrivate, type PrivatePaths, privatePaths } from "./private-config.ts";
import { unpackPrograms } from "./private-install.ts";
import { endCleanups, endPause, endProcess, watchesContainers } from "./private-processes.ts";

const START_WITHIN_MS = 60_000;

export async function connectPrivate(home: Home): Promise<Engine> {
  const paths = privatePaths(home);
  await requireOwnFolder(paths.run);
  // After AIRLAB_HOME is deleted, its engine may still answer, with nothing under it.
  await lstat(paths.current);
  return connect(paths.socket, true);
}

/** The private Podman: the running one, or else a new one, whatever a crash or a reboot left behind. */
export function startPrivate(job: Job, lock?: Lock): Promise<Engine> {
  const running = () => connectPrivate(job.home);
  return running().catch(() => exclusively(job, "engine", () => running().catch(() => start(job, lock))));
}

async function start(job: Job, lock?: Lock): Promise<Engine> {
  const paths = privatePaths(job.home);
  if (/[:,]/.test(job.home.root + paths.state)) {
    throw new AirlabError("overlay mounts cannot have : or , in a path", "Set AIRLAB_HOME to a path without them.");
  }
  await mkdir(paths.state, { recursive: true, mode: paths.state === job.home.engine ? 0o755 : 0o700 });
  if (paths.state !== job.home.engine) await requireOwnFolder(paths.state);
  const isFirstStart = !(await exists(paths.current));
  if (lock) {
    const tools = await unpackPrograms(job, lock, "conda/engine");
    await rm(paths.current, { force: true });
    await symlink(paths.state === job.home.engine ? relative(paths.state, tools) : tools, paths.current);
  } else if (isFirstStart) throw new AirlabError("it is not installed yet", "Run `airlab setup`.");

  await mkdir(paths.run, { recursive: true, mode: 0o700 });
  await requireOwnFolder(paths.run);
  await endProcess(await recorded(paths, "service"));
  // Podman forgets its containers only if its run-time folder is empty. That may outlast a reboot, and does outlast a
  // logout that ends all of the user's processes.
  if (isFirstStart || !(await watchesContainers(paths.run))) {
    await clearRunFolder(paths);
    // It then holds only dead containers, and Podman cannot list one whose image the administrator has pruned.
    if (paths.sharedImages) await removeTree(paths.storage);
  }
  await mkdir(paths.run, { recursive: true, mode: 0o700 });
  await writeFile(join(paths.run, "boot"), bootId());
  await rm(paths.socket, { force: true });
  await writeFile(join(paths.run, "groups"), ownGroups());

  const service = await spawnService(paths);
  let hasEnded = false;
  service.on("exit", () => (hasEnded = true)).on("error", () => (hasEnded = true));
  for (const deadline = Date.now() + START_WITHIN_MS; !hasEnded && Date.now() < deadline; await sleep(50)) {
    try {
      const engine = await connect(paths.socket, true);
      // This fails if Podman cannot run runc or conmon.
      await engine.docker.version();
      return engine;
    } catch (error) {
      if (statusOf(error) === 500) break;
    }
  }
  await endProcess(await recorded(paths, "service"));
  throw new AirlabError(
    `it did not start:\n${lastLines(await readText(paths.log), 5)}`,
    "It needs Linux 5.13, util-linux, user namespaces, and a local disk for AIRLAB_HOME or AIRLAB_LOCAL_DISK. Or start Docker or Podman.",
  );
}

/** The service gets a network namespace with no interface, so it can neither pull nor touch the firewall. */
async function spawnService(paths: PrivatePaths): Promise<ReturnType<typeof spawn>> {
  const env = await configurePrivate(paths);
  const podman = join(paths.current, "bin/podman");
  const enterUserNamespace = process.getuid?.() === 0 ? [] : [podman, "unshare"];
  const serve = ["unshare", "--net", podman, "system", "service", "--time=0", `unix://${paths.socket}`];
  const [program = "", ...args] = [...enterUserNamespace, ...serve];
  // A pipe would be held open for ever by rootless Podman's pause process.
  const log = await open(paths.log, "w");
  const service = spawn(program, args, { env, cwd: "/", detached: true, stdio: ["ignore", log.fd, log.fd] });
  service.on("error", () => {}).unref();
  await log.close();
  if (service.pid) await writeFile(join(paths.run, "service"), processStamp(service.pid));
  return service;
}

const ownGroups = (): string => JSON.stringify([process.getgid?.(), process.getgroups?.().sort()]);

/**
 * A rootless engine gives each lab the groups that it was started with. One that is idle can start again with the
 * caller's.
 */
export async function takeOnGroups(job: Job, { isPrivate, isRootless }: Engine): Promise<void> {
  if (!isPrivate || !isRootless || (await recorded(privatePaths(job.home), "groups")) === ownGroups()) return;
  if (!(await isHeld(job.home, "build")) && (await stopPrivate(job))) return void (await startPrivate(job));
  const text = "Your groups have changed since the engine started. Labs keep the earlier ones until `airlab down`.";
  job.progress({ type: "notice", text });
}

/** Whether the private Podman was started and not stopped since. It may have crashed. */
export async function hasStarted(home: Home): Promise<boolean> {
  const { run, current } = privatePaths(home);
  return (await exists(run)) && (await exists(current));
}

/** Stops the private Podman, unless it still runs containers. Says whether one was stopped. */
export function stopPrivate(job: Job): Promise<boolean> {
  const paths = privatePaths(job.home);
  return exclusively(job, "engine", async () => {
    if (!(await exists(paths.run))) return false;
    await requireOwnFolder(paths.run);
    const engine = await connectPrivate(job.home).catch(() => undefined);
    if ((await engine?.docker.listContainers())?.length) return false;
    await endProcess(await recorded(paths, "service"));
    await clearRunFolder(paths);
    return engine !== undefined;
  });
}

async function clearRunFolder(paths: PrivatePaths): Promise<void> {
  if ((await recorded(paths, "boot")) === bootId()) await endPause(paths.run);
  await endCleanups(paths.run);
  // As root, Podman leaves its storage folder mounted on itself.
  if (process.getuid?.() === 0) await tryCommand`umount ${join(paths.storage, "overlay")}`;
  await rm(paths.run, { recursive: true, force: true, maxRetries: 5 });
}

function recorded(paths: PrivatePaths, name: "service" | "boot" | "groups"): Promise<string | undefined> {
  return ifPresent(readText(join(paths.run, name)));
}

/** Anyone can make a folder in /tmp or /var/tmp, and whoever owns this one could pose as the engine. */
export async function requireOwnFolder(folder: string): Promise<void> {
  const info = await lstat(folder);
  if (info.isDirectory() && info.uid === process.getuid?.() && (info.mode & 0o022) === 0) return;
  throw new AirlabError(`${folder} is not yours alone`, `Remove ${folder}, or set AIRLAB_HOME to another folder.`);
}
