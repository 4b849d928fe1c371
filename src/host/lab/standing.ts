import { lstatSync } from "node:fs";
import type Dockerode from "dockerode";
import { isInside } from "../../shared/system/inside.ts";
import type { ComposeFile } from "./compose/compose-file.ts";
import { type FoundLab, serviceOf } from "./containers.ts";
import { isWithinAny } from "./mounts/guards.ts";
import type { Mount } from "./mounts/mount.ts";
import { settingsOf } from "./mounts/plan.ts";
import { lockedDigests, type Site } from "./site.ts";

// Whether a lab that is up is still the one that would be started now.

/** Whether the lab is up, on the images of this build. */
export async function isCurrent(lab: FoundLab, { engine, build }: Pick<Site, "engine" | "build">): Promise<boolean> {
  const runs = (digests: Record<string, string>) =>
    lab.listed.every((info) => info.ImageID === digests[serviceOf(info)]);
  const recorded = Object.fromEntries(Object.entries(build.images).map(([name, { digest }]) => [name, digest]));
  // The record nearly always settles it, without a call to the engine.
  return lab.isWhole && (runs(recorded) || runs(await lockedDigests({ engine, build })));
}

/** Whether it was started from these settings, and has no mount that they do not give it. */
export function hasSettings({ spool, listed }: FoundLab, { lab }: Pick<Site, "lab">, compose: ComposeFile): boolean {
  if (spool?.record.settings !== settingsOf(lab, compose)) return false;
  return mountsIn(listed).every((mount) => isWithinAny(mount, spool.record.mounts));
}

export function mountsIn(listed: Dockerode.ContainerInfo[]): Mount[] {
  return listed.flatMap((info) =>
    info.Mounts.filter(({ Type }) => Type !== "tmpfs").map(({ Source, Destination, RW }) => ({
      service: serviceOf(info),
      source: Source,
      target: Destination,
      writable: RW,
    })),
  );
}

export const startOf = (lab: FoundLab): number =>
  lab.spool?.heartbeats.at(-1)?.started ?? 1000 * Math.min(...lab.listed.map(({ Created }) => Created));

/**
 * The settings that the lab may be able to write. A mount ends when the host replaces the file under it, as editors
 * and `git config` do. `wanted` adds those that have appeared since the lab started.
 */
export function lapsedGuards(lab: FoundLab, wanted: Mount[] = []): string[] {
  const mounts = mountsIn(lab.listed);
  const workspace = mounts.filter(({ target, writable }) => target === "/workspace" && writable);
  if (workspace.length === 0) return [];
  const held = mounts.filter((mount) => !mount.writable && isWithinAny(mount, workspace));
  const isTouched = ({ source }: Mount) => {
    const info = lstatSync(source, { throwIfNoEntry: false });
    // A folder's change time moves with each file in it.
    return !info || (info.isDirectory() ? info.birthtimeMs : info.ctimeMs) > startOf(lab);
  };
  const isNew = ({ target, writable }: Mount) =>
    !writable && !mounts.some((own) => own.target === target || (!own.writable && isInside(own.target, target)));
  return [...held.filter(isTouched), ...wanted.filter(isNew)].map(({ source }) => source);
}
