import { access, constants } from "node:fs/promises";
import { AirlabError, Exit } from "../../../shared/error.ts";
import type { Check } from "../../evidence.ts";
import { type Home, sharedRoot } from "../../home.ts";
import type { Job } from "../../job.ts";
import { nearestExisting } from "../../system/disk.ts";
import { FULL_DISK_REMEDY, freeBytes } from "../../system/space.ts";
import { formatBytes } from "../../text/bytes.ts";
import { blobsOf } from "../bundle/manifest.ts";
import type { Admitted } from "./admit.ts";
import { missingFromBase, wrongBase } from "./base.ts";
import { commandIn, isTaken, type Shell } from "./launcher.ts";
import type { Machine } from "./machine.ts";
import { PARTIAL, sizeOf } from "./place-file.ts";
import { type Installed, placeOf, type Version } from "./versions.ts";

export interface PreflightOptions {
  shell: Shell;
  allowOlder?: boolean;
  allowLowMemory?: boolean;
}

/** Throws one error that lists all that stands in the way. It changes nothing. */
export async function preflight(
  job: Job,
  machine: Machine,
  { bundle, version, installed }: { bundle: Admitted; version: Version; installed: Installed },
  { shell, allowOlder, allowLowMemory }: PreflightOptions,
): Promise<void> {
  const { checks, imagesInHome } = await machine.inspect(job, bundle.manifest);
  const missing = await missingFromBase(job.home, bundle.manifest, installed);
  const { message, remedy } = wrongBase(bundle.manifest, installed, missing);
  const ofTheBundle: Check[] = [
    { id: "base", title: "Base", ok: missing.length === 0, detail: message, remedy },
    ...(allowOlder ? [] : [checkAge(bundle, installed)]),
  ];
  const failed = [
    ...checks.filter(({ id }) => !(allowLowMemory && id === "memory")),
    await checkDisk(job.home, version, installed, imagesInHome),
    await checkCommand(shell),
    ...ofTheBundle,
  ].filter(({ ok }) => !ok);
  if (failed.length === 0) return;
  throw new AirlabError(
    `The bundle cannot be installed here:\n${failed.map(({ title, detail }) => `${title}: ${detail}`.replace(/^/gm, "  ")).join("\n")}`,
    failed.map((check) => check.remedy).join("\n"),
    failed.every((check) => ofTheBundle.includes(check)) ? Exit.badInput : Exit.couldNotRun,
  );
}

function checkAge({ manifest, packed }: Admitted, { current }: Installed): Check {
  const installedAt = current?.record?.packed ?? packed;
  return {
    id: "age",
    title: "Age",
    ok: manifest.version === current?.id || Date.parse(packed) >= Date.parse(installedAt),
    detail: `This bundle, made at ${packed}, is older than the installed one, made at ${installedAt}.`,
    remedy: "Add --allow-older to install it all the same.",
  };
}

async function checkDisk(home: Home, version: Version, { all }: Installed, imagesInHome: boolean): Promise<Check> {
  const { files, objects, build } = version.manifest;
  let needed = 0;
  for (const file of files) {
    const target = placeOf(home, version, file);
    const present = (await sizeOf(target)) ?? (await sizeOf(`${target}${PARTIAL}`)) ?? 0;
    needed += Math.max((objects[file.hash]?.bytes ?? 0) - present, 0);
  }
  const loaded = all.filter(({ record }) => record).flatMap(({ manifest }) => blobsOf(manifest.build));
  const layers = blobsOf(build).filter(({ chain }) => chain && !loaded.some((blob) => blob.chain === chain));
  // Podman keeps what it is sent in a file until it has unpacked it.
  if (imagesInHome) for (const bytes of new Map(layers.map((l) => [l.chain, l.bytes])).values()) needed += 2 * bytes;
  const free = await freeBytes(sharedRoot(home));
  return {
    id: "disk",
    title: "Disk",
    ok: free >= needed,
    detail: `The disk is too full: about ${formatBytes(needed)} is needed in ${sharedRoot(home)}, and ${formatBytes(free)} is free.`,
    remedy: FULL_DISK_REMEDY,
  };
}

async function checkCommand(shell: Shell): Promise<Check> {
  const folder = nearestExisting(shell.binFolder);
  const isWritable = await access(`${folder}/.`, constants.W_OK).then(
    () => true,
    () => false,
  );
  return {
    id: "command",
    title: "Command",
    ok: isWritable && !(await isTaken(shell)),
    detail: isWritable ? `${commandIn(shell)} is another program.` : `${folder} is not a folder that you may write.`,
    remedy: "Give --bin-dir another folder for the airlab command.",
  };
}
