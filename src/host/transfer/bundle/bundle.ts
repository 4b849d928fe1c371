import { badInput } from "../../../shared/error.ts";
import type { Job } from "../../job.ts";
import { openBuilt } from "../../lab/site.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { type GatherOptions, gatherContents } from "./gather.ts";
import { parsePartSize } from "./part-size.ts";
import { requireSigningKey } from "./sign.ts";
import { readBase } from "./since.ts";
import { isWithin } from "./trust.ts";
import { type Written, writeBundle } from "./write.ts";

/** As the user typed them. */
export interface BundleOptions extends GatherOptions {
  sign?: string;
  since?: string;
  partSize?: string;
}

/** Bundles a built lab. Every option is checked before anything is written. */
export async function makeBundle(job: Job, lab: Lab, folder: string, options: BundleOptions = {}): Promise<Written> {
  const { sign, since, partSize } = options;
  const partBytes = partSize === undefined ? undefined : parsePartSize(partSize);
  if (sign !== undefined) await requireSigningKey(sign, folder);
  if (since !== undefined && (await isWithin(since, folder))) {
    throw badInput("The update would overwrite the bundle that it updates.", "Write it to another folder.");
  }
  const base = since === undefined ? undefined : await readBase(since);
  const contents = await gatherContents(job, await openBuilt(job, lab), options);
  return writeBundle(job, contents, folder, { sign, since: base, partBytes });
}
