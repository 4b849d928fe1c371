import { createHash, type Hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { type FileHandle, mkdir, open, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { AirlabError, messageOf } from "../../../shared/error.ts";
import { ifPresent } from "../../../shared/system/files.ts";
import { splitHash } from "../../../shared/system/hash.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { requireSpace } from "../../system/space.ts";
import { get, NETWORK_REMEDY, Refused } from "./http.ts";
import { totalBytes } from "./manifest.ts";

export interface Remote {
  url: string;
  headers: Record<string, string>;
  label: string;
  /** `sha256:HEX`, or `git:HEX` for the id that Git gives a file. */
  hash: string;
  bytes: number;
}

const TRIES_WITHOUT_PROGRESS = 4;
/** The hub gives no more than 50 GB in one answer. */
const RANGE_BYTES = 10e9;
const KEPT_MS = 7 * 24 * 3600_000;

/** Outside the store, so that a failure leaves that as it was, and the next run can go on. */
const folderOf = (home: Home) => join(home.root, "downloads");
const fileOf = (home: Home, { hash }: Remote) => join(folderOf(home), hash.replace(":", "-"));

/** Refuses at once what would fill the disk later. `extra` is room for what is made from the downloads. */
export async function requireRoom({ home }: Job, remotes: Remote[], extra = 0): Promise<void> {
  const parts = await Promise.all(remotes.map((remote) => ifPresent(stat(fileOf(home, remote)))));
  const have = parts.reduce((sum, part) => sum + (part?.size ?? 0), 0);
  await requireSpace(home.root, totalBytes(remotes) - have + extra, "this model");
}

/** Deletes downloads that nobody came back for. */
export async function dropStaleDownloads(home: Home): Promise<void> {
  for (const name of (await ifPresent(readdir(folderOf(home)))) ?? []) {
    const file = join(folderOf(home), name);
    if (Date.now() - (await stat(file)).mtimeMs > KEPT_MS) await rm(file);
  }
}

/** A file with the right hash. It goes on from what an earlier try or run left. */
export async function download(job: Job, remote: Remote, rangeBytes = RANGE_BYTES): Promise<string> {
  const file = fileOf(job.home, remote);
  await mkdir(folderOf(job.home), { recursive: true });
  const handle = await open(file, "a");
  const part = new Part(handle, remote);
  try {
    const { size } = await handle.stat();
    for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20, signal: job.signal })) {
      part.count(chunk);
      job.progress({ type: "bytes", text: `Reading what there is of ${remote.label}`, done: part.done, total: size });
    }
    const isResumed = part.done > 0;
    await complete(job, part, rangeBytes);
    if (isResumed && !part.isRight()) {
      await part.restart();
      await complete(job, part, rangeBytes);
    }
    await handle.sync();
  } finally {
    await handle.close();
  }
  if (part.isRight()) return file;
  await rm(file);
  throw new AirlabError(
    `Corrupt download: ${remote.label} does not have the hash ${remote.hash}. It was discarded.`,
    "Run this again. If it happens again, the server or a proxy serves other bytes than it lists: tell whoever runs it.",
  );
}

/** A file being written, and the hash of what it has so far. */
class Part {
  done = 0;
  private hash: Hash;

  constructor(
    private readonly handle: FileHandle,
    readonly remote: Remote,
  ) {
    this.hash = this.newHash();
  }

  count(chunk: Uint8Array): void {
    this.hash.update(chunk);
    this.done += chunk.length;
  }

  async append(chunk: Uint8Array): Promise<void> {
    await this.handle.appendFile(chunk);
    this.count(chunk);
  }

  async restart(): Promise<void> {
    await this.handle.truncate();
    this.hash = this.newHash();
    this.done = 0;
  }

  isRight(): boolean {
    return this.done === this.remote.bytes && this.hash.copy().digest("hex") === splitHash(this.remote.hash).hex;
  }

  private newHash(): Hash {
    const { hash, bytes } = this.remote;
    return hash.startsWith("git:") ? createHash("sha1").update(`blob ${bytes}\0`) : createHash("sha256");
  }
}

async function complete(job: Job, part: Part, rangeBytes: number): Promise<void> {
  for (let failures = 0, furthest = part.done; part.done < part.remote.bytes; ) {
    const cause = await receive(job, part, rangeBytes);
    if (part.done >= part.remote.bytes) return;
    failures = part.done > furthest ? 0 : failures + 1;
    furthest = Math.max(furthest, part.done);
    if (failures === TRIES_WITHOUT_PROGRESS)
      throw new AirlabError(`The download of ${part.remote.label} failed: ${cause}`, NETWORK_REMEDY);
    await sleep(failures ** 2 * 250, undefined, job);
  }
}

/** One request. Returns why it ended, when trying again may help. */
async function receive(job: Job, part: Part, rangeBytes: number): Promise<string> {
  const { progress, signal } = job;
  const { url, headers, label, bytes: total } = part.remote;
  const last = total > rangeBytes ? Math.min(part.done + rangeBytes, total) - 1 : "";
  const range = `bytes=${part.done}-${last}`;
  try {
    const response = await get(url, range === "bytes=0-" ? headers : { ...headers, range }, job);
    const { status, body } = response;
    if (!response.ok) {
      await body?.cancel();
      if (status >= 500 || status === 429) return `the server answered ${status}.`;
      throw new Refused(
        `The server answered ${status} for ${label}.`,
        "Check that you may read this model (HF_TOKEN).",
      );
    }
    if (status !== 206) await part.restart();
    for await (const chunk of body ?? []) {
      await part.append(chunk);
      if (part.done > total) break;
      progress({ type: "bytes", text: `Downloading ${label}`, done: part.done, total });
    }
    return "the server sent too little.";
  } catch (error) {
    signal.throwIfAborted();
    // An error of the disk names its system call. One of the network is wrapped, and does not.
    if (error instanceof Refused || (error as NodeJS.ErrnoException).syscall) throw error;
    return messageOf((error as Error).cause ?? error);
  }
}

/** The first bytes of a file, unchecked. There are fewer if the server does not give them. */
export async function peek(job: Job, { url, headers }: Remote, length: number): Promise<Buffer> {
  const { body } = await get(url, { ...headers, range: `bytes=0-${length - 1}` }, job);
  let start = Buffer.alloc(0);
  for await (const chunk of body ?? []) {
    start = Buffer.concat([start, chunk]);
    if (start.length >= length) break;
  }
  return start;
}
