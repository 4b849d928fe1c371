import { access, constants, mkdir, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { AirlabError, badInput } from "../../../shared/error.ts";
import { exists, ifPresent, readText, writeAtomically } from "../../../shared/system/files.ts";
import { isInside } from "../../../shared/system/inside.ts";
import type { Check } from "../../evidence.ts";
import { type Home, homeAt, SYSTEM_RECORD, sharedRoot } from "../../home.ts";
import type { Job } from "../../job.ts";
import { installPaths, versionPaths } from "../../provision/lab-file/installed.ts";
import { nearestExisting, unfitDisk } from "../../system/disk.ts";
import { exclusively } from "../../system/mutex.ts";
import { realPathOf } from "../../system/real-path.ts";
import type { Manifest } from "../bundle/manifest.ts";

// One install for every user: all of it lies in PREFIX/lib/airlab, but for the command and the model lab's unit.

const UNIT = "airlab-model.service";
const UNIT_TEMPLATE = `airlab/templates/${UNIT}`;

/** Whether a version knows of system installs, of several labs in one home, and of a policy's `mounts`. */
export const servesTeams = ({ files }: Manifest): boolean => files.some(({ path }) => path === UNIT_TEMPLATE);

export const prefixOf = (system: string): string => dirname(dirname(system));
export const unitOf = (system: string): string => join(dirname(system), "systemd", "system", UNIT);

/** The job for changing what is installed: at `prefix`, or else where this airlab is. It sets this process's umask. */
export async function asAdministrator(job: Job, prefix?: string): Promise<Job> {
  const system = prefix === undefined ? job.home.system : join(realPathOf(resolve(prefix)), "lib", "airlab");
  if (!system) return job;
  if (isInside(system, realPathOf(job.home.root)))
    throw badInput(`AIRLAB_HOME lies in ${system}, which all users share.`, "Unset AIRLAB_HOME.");
  await access(nearestExisting(system), constants.W_OK).catch(() => {
    throw new AirlabError(
      `Only the administrator can change ${system}, which all users share.`,
      "Run this as the account that may write there, usually with sudo.",
    );
  });
  // Every user must be able to read it, and none to write it.
  process.umask(0o022);
  return { ...job, home: homeAt(job.home.root, system) };
}

export function refuseInSystem({ system }: Home): void {
  if (!system) return;
  throw badInput(
    `This airlab is installed for all users, in ${system}, and neither fetches nor builds.`,
    "Change the lab where it is built, and have the administrator install the update.",
  );
}

/** Administrators have a home each, so the lock lies with what they change. */
export function installing<T>(job: Job, work: () => Promise<T>): Promise<T> {
  return exclusively({ ...job, home: homeAt(sharedRoot(job.home)) }, "install", work);
}

export async function checkSystem({ home, progress }: Job, manifest: Manifest): Promise<Check[]> {
  const system = sharedRoot(home);
  const faults: string[] = [];
  for (let folder = nearestExisting(system), isTop = false; !isTop; folder = dirname(folder)) {
    isTop = folder === "/";
    const { mode, uid, gid } = await stat(folder);
    if ((mode & 0o001) === 0)
      progress({
        type: "notice",
        text: `Only those who may enter ${folder} can use this install, and not everyone may.`,
      });
    const isOpen = mode & 0o1000 ? folder === system : mode & 0o002 || (mode & 0o020 && gid !== 0);
    if (isOpen || ![0, process.getuid?.()].includes(uid)) faults.push(`Others than you and root can change ${folder}.`);
  }
  const disk = unfitDisk(system);
  if (disk) faults.push(`Images cannot lie on ${disk}, where ${system} is.`);
  if (/[:,]/.test(system)) faults.push(`Podman cannot work with : or , in ${system}.`);
  return [
    {
      id: "prefix",
      title: "Prefix",
      ok: faults.length === 0,
      detail: faults.join(" "),
      remedy: "Give --system a folder on a local disk that all can read and only root can change, such as /opt/airlab.",
    },
    {
      id: "system",
      title: "Version",
      ok: servesTeams(manifest),
      detail: "The airlab in this bundle cannot be installed for all users.",
      remedy: "Make the bundle with a newer airlab, or leave out --system.",
    },
  ];
}

export async function markSystem(system: string): Promise<void> {
  await mkdir(system, { recursive: true });
  if (!(await exists(join(system, SYSTEM_RECORD))))
    await writeAtomically(join(system, SYSTEM_RECORD), '{"format":1}\n');
}

/** Writes the current version's unit. Enabling it is left to the administrator. */
export async function writeUnit(home: Home): Promise<void> {
  const { current } = installPaths(home);
  const template = home.system && (await ifPresent(readText(join(current, UNIT_TEMPLATE))));
  if (!home.system || !template) return;
  const command = JSON.stringify(versionPaths(current).launcher).replaceAll("%", "%%");
  await writeAtomically(
    unitOf(home.system),
    template.replaceAll("@AIRLAB@", () => command),
  );
}
