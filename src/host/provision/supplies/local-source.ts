import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { realpath } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { badInput } from "../../../shared/error.ts";
import { exists, ifPresent, readText, writeAtomically } from "../../../shared/system/files.ts";
import { hashOf, shortHash } from "../../../shared/system/hash.ts";
import { isInside } from "../../../shared/system/inside.ts";
import type { Home } from "../../home.ts";
import type { Job } from "../../job.ts";
import { withScratch } from "../../system/scratch.ts";
import { requireSpace } from "../../system/space.ts";
import { tarStream } from "../../system/tar-stream.ts";
import { installPaths } from "../lab-file/installed.ts";
import type { Lab } from "../lab-file/lab-file.ts";
import { pathFrom } from "../lab-file/run-settings.ts";
import { isUrl } from "../lab-file/supplied.ts";
import { adopt, storePath } from "../packages/store.ts";
import { type Supply, titleOf } from "./supplies.ts";
import { readTree, type SupplyTree } from "./tree.ts";

/** A file can change again, within one tick of its file system's clock, and keep its times. */
const SETTLED_MS = 2000;
const TOP = "airlab-folder";

export function sourcePath(lab: Lab, { from }: Supply): string {
  return pathFrom(lab.file, from);
}

/**
 * The folder or file that a supply comes from, if it is on this machine. An installed lab has none: its paths are
 * another machine's, and may mean something else here.
 */
export async function findSource(home: Home, lab: Lab, supply: Supply): Promise<string | undefined> {
  if (isUrl(supply.from) || isInside(installPaths(home).root, lab.base ?? lab.file)) return undefined;
  const path = await ifPresent(realpath(sourcePath(lab, supply)));
  if (!path) return undefined;
  for (const own of [await realpath(lab.file), (await ifPresent(realpath(home.root))) ?? home.root]) {
    const isLeftOut = supply.exclude.some((part) => isInside(join(path, part), own));
    if (isInside(path, own) && !isLeftOut) {
      const why = `${path}, the folder of ${titleOf(supply)}, holds ${own}, so locking it would change it.`;
      throw badInput(why, "Give it a folder of its own.");
    }
  }
  return sourcePath(lab, supply);
}

/** The hash that a source would have in the store. Content is read only when a name, size or time has changed. */
export async function hashSource(home: Home, source: string, exclude: string[]): Promise<string> {
  const tree = readTree(source, exclude);
  const [stamp, known] = (await readText(memoOf(home, source, exclude)).catch(() => "")).split(" ");
  if (stamp === tree.stamp && known) return known;
  const started = Date.now();
  const sha256 = createHash("sha256");
  for await (const chunk of contentOf(source, tree)) sha256.update(chunk);
  const hash = `sha256:${sha256.digest("hex")}`;
  if (started - tree.changed > SETTLED_MS) {
    await writeAtomically(memoOf(home, source, exclude), `${tree.stamp} ${hash}`).catch(() => {});
  }
  return hash;
}

/** Puts a source in the store, unless it is there, and returns its hash. */
export async function storeSource(job: Job, source: string, supply: Supply): Promise<string> {
  const hash = await hashSource(job.home, source, supply.exclude);
  if (await exists(storePath(job.home, hash))) return hash;
  job.progress({ type: "step", text: `Storing ${titleOf(supply)}` });
  const tree = readTree(source, supply.exclude);
  await requireSpace(job.home.store, tree.bytes, `storing ${titleOf(supply)}`);
  await withScratch(job.home, async (scratch) => {
    const draft = join(scratch, "draft");
    await pipeline(contentOf(source, tree), createWriteStream(draft, { flush: true }), { signal: job.signal });
    if (!(await adopt(job.home, draft, hash))) {
      throw badInput(`${source} changed while it was read.`, "Let whatever writes there finish, and run this again.");
    }
  });
  return hash;
}

function contentOf(source: string, { entries }: SupplyTree): Readable {
  if (!entries) return createReadStream(source, { highWaterMark: 1 << 20 });
  // Unpacking drops a lone top folder, which must not be one of the user's.
  return tarStream([{ path: TOP, hash: "" }, ...entries.map((entry) => ({ ...entry, path: `${TOP}/${entry.path}` }))]);
}

function memoOf(home: Home, source: string, exclude: string[]): string {
  return join(home.root, "sources", `${shortHash(hashOf(JSON.stringify([source, exclude])))}.v1`);
}
