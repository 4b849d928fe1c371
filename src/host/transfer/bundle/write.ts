import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { AirlabError, badInput } from "../../../shared/error.ts";
import { errorCode } from "../../../shared/system/files.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import type { Job } from "../../job.ts";
import { exclusively } from "../../system/mutex.ts";
import { freeBytes } from "../../system/space.ts";
import { formatBytes } from "../../text/bytes.ts";
import { startMeter } from "./chunks.ts";
import type { Contents } from "./contents.ts";
import { writeDocuments } from "./documents.ts";
import { flushFolder } from "./durable.ts";
import { openJournal } from "./journal.ts";
import { AUDIT, LAB_FILES, Name, PARTS, partPath } from "./layout.ts";
import { type Manifest, partsOf, versionOf } from "./manifest.ts";
import { isBundle } from "./open.ts";
import { DRAFT, type ObjectSource, type Packer, packObject, sliceBytesOf } from "./pack-object.ts";
import { DEFAULT_PART_BYTES } from "./part-size.ts";
import { changedSince } from "./since.ts";
import { listStick, locate, type Stick } from "./stick.ts";
import { COMPRESSION } from "./zstd.ts";

export interface WriteOptions {
  /** The private key's file. */
  sign?: string;
  since?: Manifest;
  partBytes?: number;
}

export interface Written extends Pick<Manifest, "version" | "since" | "audit"> {
  folder: string;
  signed: boolean;
  /** The hash of the signed text. */
  checksum: string;
  bytes: number;
  /** Of those, the images' share. */
  imageBytes: number;
  parts: { total: number; written: number };
}

/** A folder on FAT32 holds about 10,900 names of this length. */
const MAX_PARTS = 10_000;
const NO_ROOM = "Free some space there, or use a larger stick, and run this again. Finished parts are kept.";

/** Brings a folder in line with `contents`. Whatever is already right in it is left as it is. */
export function writeBundle(
  job: Job,
  contents: Contents,
  folder: string,
  options: WriteOptions = {},
): Promise<Written> {
  return exclusively(job, "bundle", () =>
    write(job, contents, folder, options).catch((error) => {
      const isFull = ["ENOSPC", "EDQUOT"].includes(errorCode(error) ?? "");
      throw isFull ? new AirlabError(`The disk is full at ${folder}.`, NO_ROOM) : error;
    }),
  );
}

async function write(job: Job, contents: Contents, folder: string, options: WriteOptions): Promise<Written> {
  const { since, partBytes = DEFAULT_PART_BYTES } = options;
  const manifest = outline(contents, options, `${partBytes} zstd ${COMPRESSION.join(" ")}`);
  // install.sh needs a few files uncompressed, so that wins when the same content comes twice.
  const all = [...contents.blobs, ...contents.files].sort((a, b) => Number(b.compress) - Number(a.compress));
  const sources = [...new Map(all.map((source) => [source.hash, source])).values()];
  const changed = since && changedSince(since, manifest);
  const carried = sources.filter(({ hash }) => changed?.has(hash) ?? true);
  const count = carried.reduce((sum, source) => sum + Math.ceil(source.bytes / sliceBytesOf(source, partBytes)), 0);
  if (count > MAX_PARTS) {
    throw badInput(`That makes ${count} parts, and a bundle holds ${MAX_PARTS}.`, "Give a larger --part-size.");
  }

  const stick = await claimFolder(folder);
  await requireRoom(stick, carried);
  const journal = await openJournal(stick, manifest.packing);
  for (const name of [PARTS, AUDIT]) await mkdir(join(folder, name), { recursive: true });
  const total = carried.reduce((sum, { bytes }) => sum + bytes, 0);
  const meter = startMeter(job, "Packing", total);
  const packer: Packer = { stick, journal, meter, partBytes, zstd: contents.zstd, written: new Set() };
  for (const { hash, bytes } of sources.toSorted((a, b) => (a.hash < b.hash ? -1 : 1)))
    manifest.objects[hash] = { bytes };
  try {
    for (const source of carried) {
      manifest.objects[source.hash] = { bytes: source.bytes, parts: await packObject(packer, source) };
    }
  } finally {
    await rm(join(folder, DRAFT), { force: true });
  }
  await flushFolder(join(folder, PARTS));

  const documents = await writeDocuments(job, stick, manifest, contents, options.sign);
  const parts = partsOf(manifest);
  await removeStale(job, folder, [...documents.paths, ...parts.map(partPath)]);
  await flushFolder(folder);

  const sizeOf = (objects: Manifest["objects"]) => partsOf({ objects }).reduce((sum, { bytes }) => sum + bytes, 0);
  const images = Object.entries(manifest.objects).filter(([hash]) => contents.blobs.some((blob) => blob.hash === hash));
  return {
    folder,
    version: manifest.version,
    since: manifest.since,
    audit: manifest.audit,
    signed: options.sign !== undefined,
    checksum: documents.checksum,
    bytes: documents.bytes + sizeOf(manifest.objects),
    imageBytes: sizeOf(Object.fromEntries(images)),
    parts: { total: parts.length, written: packer.written.size },
  };
}

/** The manifest, still without its objects. */
function outline(
  { build, audit, platform, needsAvx2, memoryBytes, engine, ...contents }: Contents,
  { since }: WriteOptions,
  packing: string,
): Manifest {
  const lab = Object.fromEntries(LAB_FILES.map((name) => [name, hashOf(contents.lab[name])])) as Manifest["lab"];
  const files = contents.files
    .map(({ path, hash, executable }) => ({ path, hash, ...(executable && { executable }) }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const version = versionOf({ lab, build, files });
  const head = { format: 1, version, platform, needsAvx2, audit, since: since?.version } as const;
  return { ...head, packing, memoryBytes, engine, lab, build, files, objects: {} };
}

/** A bundle overwrites and deletes files in its folder, so that must be its own. */
async function claimFolder(folder: string): Promise<Stick> {
  await mkdir(folder, { recursive: true }).catch((error) => {
    throw errorCode(error) === "EEXIST" ? badInput(`${folder} is not a folder.`, "Name a new folder.") : error;
  });
  const found = await listStick(folder);
  if (found.names.size > 0 && !isBundle(found)) {
    throw badInput(`${folder} holds other files, and is not a bundle.`, "Name a new or empty folder.");
  }
  // Nothing may be written through a link, and on a disk that tells cases apart each name must be found again.
  for (const name of [PARTS, AUDIT, DRAFT, Name.journal]) {
    const isPlain = name === Name.journal && (await locate(found, name).catch(() => undefined));
    const path = found.names.get(name);
    if (path && !isPlain) await rm(join(folder, path));
  }
  for (const name of [PARTS, AUDIT]) {
    const [spelt] = [...found.names].find(([key]) => key.startsWith(`${name}/`))?.[1].split("/") ?? [];
    if (spelt && spelt !== name) await rename(join(folder, spelt), join(folder, name));
  }
  return listStick(folder);
}

/** Counts only what is sure to be written, so it never refuses a bundle that would fit. */
async function requireRoom(stick: Stick, sources: ObjectSource[]): Promise<void> {
  let needed = sources.reduce((sum, { bytes, compress }) => sum + (compress ? 0 : bytes), 0);
  for (const path of stick.names.values()) needed -= (await locate(stick, path).catch(() => undefined))?.bytes ?? 0;
  const free = await freeBytes(stick.folder);
  if (needed <= free) return;
  const sizes = `at least ${formatBytes(needed)} more, and ${formatBytes(free)} is free`;
  throw new AirlabError(`The disk is too full: ${stick.folder} needs ${sizes}.`, NO_ROOM);
}

/** The journal goes last: the bundle is finished once it has gone. */
async function removeStale(job: Job, folder: string, wanted: string[]): Promise<void> {
  const keep = new Set([...wanted, Name.journal].map((path) => path.toLowerCase()));
  for (const [key, path] of (await listStick(folder)).names) {
    if (keep.has(key)) continue;
    const isOwn = /^(parts\/|audit\/report\.)/.test(key) || key === Name.signature.toLowerCase();
    const isGone =
      isOwn &&
      (await rm(join(folder, path)).then(
        () => true,
        () => false,
      ));
    if (!isGone) job.progress({ type: "notice", text: `${path} is not of the bundle. Move it, or verify will fail.` });
  }
  await rm(join(folder, Name.journal));
}
