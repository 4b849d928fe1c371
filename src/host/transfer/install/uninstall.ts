import { spawn } from "node:child_process";
import { readdir, rename, rm, rmdir } from "node:fs/promises";
import type { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AirlabError, Exit } from "../../../shared/error.ts";
import { exists } from "../../../shared/system/files.ts";
import { type Home, homeAt } from "../../home.ts";
import type { Job } from "../../job.ts";
import { takeDown } from "../../lab/down.ts";
import { privatePaths } from "../../lab/engine/private-config.ts";
import { hasStarted, stopPrivate } from "../../lab/engine/private-engine.ts";
import { writeJournal } from "../../lab/journal/append.ts";
import { readBuildRecords, recordFileOf } from "../../provision/images/record.ts";
import { installPaths } from "../../provision/lab-file/installed.ts";
import { removeTree } from "../../system/scratch.ts";
import { tryCommand } from "../../system/try-command.ts";
import { dropModelNames } from "./activate.ts";
import { usesOf } from "./in-use.ts";
import { commandIn, type Shell, takeOffPath } from "./launcher.ts";
import type { Machine } from "./machine.ts";
import { sharedFiles } from "./prune.ts";
import { installing, prefixOf, unitOf } from "./system.ts";
import { engineFolderOf, type Installed, readInstalled, type Version } from "./versions.ts";

const GRACE_MS = 15_000;

export interface Uninstalled {
  versions: string[];
  /** The commands, and a system install's folder and unit. */
  removed: string[];
  /** The home, which still has histories, the journal, reports and the records of `solve`. */
  kept: string;
}

/** Removes what bundles installed, and nothing that anyone made with it. `force` ends what other users still run. */
export async function uninstall(
  job: Job,
  machine: Machine,
  { shell, force }: { shell: Shell; force?: boolean },
): Promise<Uninstalled> {
  const { home } = job;
  if (!(await exists(installPaths(home).versions))) {
    const remedy = "For an install that all users share, run that install's own airlab, or add --system PREFIX.";
    throw new AirlabError(`Nothing is installed in ${home.system ?? home.root}.`, remedy, Exit.no);
  }
  return installing(job, async () => {
    const installed = await readInstalled(home);
    await takeDown(job);
    if (home.system) await stopPrivate({ ...job, home: homeAt(home.system) });
    else if (await hasStarted(home))
      throw new AirlabError("A check, solve or audit still runs.", "Let it end, and run this again.", Exit.no);
    await requireUnused(home, installed.all, force);
    for (const { id, record } of installed.all) {
      const { state = "none", key } = record?.signature ?? {};
      await writeJournal(job, {
        kind: "install",
        version: id,
        signature: state,
        signer: key,
        result: "is being removed",
      });
    }
    if (!home.system) await removeShared(job, machine, installed);
    const commands = new Set([commandIn(shell), ...installed.all.flatMap(({ record }) => record?.command ?? [])]);
    const removed: string[] = [];
    for (const command of commands) if (await takeOffPath(home, command, shell)) removed.push(command);
    if (home.system) removed.push(...(await removeSystem(home.system)));
    else await removePrograms(installPaths(home).root);
    return { versions: installed.all.map(({ id }) => id), removed, kept: home.root };
  });
}

/** On NFS, the folders of a program that still runs cannot be removed, so they go as this process ends. */
async function removePrograms(folder: string): Promise<void> {
  const gone = `${folder}.${process.pid}`;
  await rename(folder, gone);
  if ((await tryCommand`rm -rf ${gone}`).ok) return;
  const waiter = spawn("sh", ["-c", 'read -r _; sleep 1; rm -rf "$0"', gone], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  for (const handle of [waiter, waiter.stdin as Socket]) handle.unref();
}

async function requireUnused(home: Home, versions: Version[], force?: boolean): Promise<void> {
  const started = Date.now();
  // What has just been stopped takes a moment to end.
  for (let uses = await usesOf(home, versions); uses.length > 0; uses = await usesOf(home, versions)) {
    const waited = Date.now() - started;
    if (waited > (force ? 2 * GRACE_MS : 2000)) {
      throw new AirlabError(
        `Labs or engines still run from ${home.system}, for uid ${[...new Set(uses.map(({ uid }) => uid))].join(", ")}.`,
        "Stop the model lab, and have each user run `airlab down`. As root, --force ends them.",
        Exit.no,
      );
    }
    for (const { pid } of force ? uses : []) {
      try {
        process.kill(pid, waited > GRACE_MS ? "SIGKILL" : "SIGTERM");
      } catch {
        // It has ended, or is not this user's to end.
      }
    }
    await sleep(force ? 3000 : 500);
  }
}

async function removeSystem(system: string): Promise<string[]> {
  const unit = unitOf(system);
  await rm(unit, { force: true });
  await removeTree(system);
  const prefix = prefixOf(system);
  // In a prefix such as /usr/local, an empty bin is not airlab's to remove.
  const isOwn = (await readdir(prefix)).every((name) => ["bin", "lib"].includes(name));
  for (const folder of ["lib/systemd/system", "lib/systemd", ...(isOwn ? ["lib", "bin"] : [])])
    await rmdir(join(prefix, folder)).catch(() => {});
  return [unit, system];
}

/** What the versions put elsewhere in a user's home. A lab that was built here, and models that were added, stay. */
async function removeShared(job: Job, machine: Machine, installed: Installed): Promise<void> {
  const { home } = job;
  const keys = installed.all.map(({ manifest }) => manifest.build.key);
  const built = (await readBuildRecords(home)).filter(({ key }) => !keys.includes(key));
  await machine.dropImages(job, new Set(built.flatMap(({ images }) => Object.values(images).map(({ tag }) => tag))));
  await stopPrivate(job);
  for (const version of installed.all) await dropModelNames(home, version);
  const { storage, config, current, log } = privatePaths(home);
  const tools = installed.all.map(({ manifest }) => engineFolderOf(home, manifest));
  const paths = [
    ...(await sharedFiles(home, installed, [])),
    ...keys.map((key) => recordFileOf(home, key)),
    ...(built.length === 0 ? [storage, config, current, log] : []),
  ];
  for (const path of paths) await removeTree(path);
  for (const folder of built.length === 0 ? tools : []) if (await exists(folder)) await removePrograms(folder);
}
