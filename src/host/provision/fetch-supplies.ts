import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { AirlabError, badInput, messageOf } from "../../shared/error.ts";
import { hashFile } from "../../shared/system/hash.ts";
import type { Job } from "../job.ts";
import { withScratch } from "../system/scratch.ts";
import { requireSpace } from "../system/space.ts";
import type { Lab } from "./lab-file/lab-file.ts";
import { isUrl } from "./lab-file/supplied.ts";
import { get } from "./models/http.ts";
import { adopt, stateInStore, storePath } from "./packages/store.ts";
import { findSource, sourcePath, storeSource } from "./supplies/local-source.ts";
import type { LockedSupplies } from "./supplies/locked.ts";
import { type Supply, suppliesOf, titleOf } from "./supplies/supplies.ts";

/** Fills the store with each supply of a fresh lock. */
export async function fetchSupplies(job: Job, lab: Lab, locked: LockedSupplies = {}): Promise<void> {
  for (const supply of suppliesOf(lab.config)) {
    const hash = locked[supply.id]?.hash ?? "";
    if ((await stateInStore(job.home, hash)) === "present") continue;
    await rm(storePath(job.home, hash), { force: true });
    await (isUrl(supply.from) ? download(job, supply, hash) : storeAgain(job, lab, supply, hash));
  }
}

async function storeAgain(job: Job, lab: Lab, supply: Supply, hash: string): Promise<void> {
  const source = await findSource(job.home, lab, supply);
  if (source && (await storeSource(job, source, supply)) === hash) return;
  throw badInput(
    `The store lacks ${titleOf(supply)}, and what was locked is not at ${sourcePath(lab, supply)}.`,
    "Put it there, or change its path in lab.yaml and run `airlab lock`.",
  );
}

function download(job: Job, supply: Supply, hash: string): Promise<void> {
  const text = `Downloading ${titleOf(supply)}`;
  // The rest of a URL may hold a token.
  const { host } = new URL(supply.from);
  job.progress({ type: "step", text });
  return withScratch(job.home, async (scratch) => {
    const { ok, status, headers, body } = await get(supply.from, {}, job);
    if (!ok || !body) {
      await body?.cancel();
      const remedy = "Check its URL. If that needs a sign-in, download the file yourself and give its path.";
      throw new AirlabError(`${host} answered ${status} for ${titleOf(supply)}.`, remedy);
    }
    const total = Number(headers.get("content-length")) || 0;
    await requireSpace(job.home.store, total, text.toLowerCase());
    async function* metered(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
      let done = 0;
      try {
        for await (const chunk of chunks) {
          done += chunk.length;
          job.progress({ type: "bytes", text, done, total });
          yield chunk;
        }
        // Where the server gave no size, only this ends the line of progress.
        job.progress({ type: "bytes", text, done, total: done });
      } catch (error) {
        throw new AirlabError(`The download of ${titleOf(supply)} was cut off: ${messageOf(error)}`, "Run this again.");
      }
    }
    const draft = join(scratch, "draft");
    await pipeline(metered(body), createWriteStream(draft, { flush: true }));
    const actual = await hashFile(draft);
    if (actual === hash && (await adopt(job.home, draft, hash))) return;
    throw new AirlabError(
      `What ${host} sent for ${titleOf(supply)} has ${actual}, not the sha256 in lab.yaml. It was discarded.`,
      "Check the URL and the hash with whoever publishes it.",
    );
  });
}
