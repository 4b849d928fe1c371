import { resolve } from "node:path";
import { badInput } from "../../../shared/error.ts";
import type { Job } from "../../job.ts";
import { Exposure } from "../../lab/approval/exposure.ts";
import { openBuilt } from "../../lab/site.ts";
import { requireServerIn } from "../../lab/site-policy/enforce.ts";
import { readPolicyFile } from "../../lab/site-policy/read.ts";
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
  const { sign, since, partSize, policy } = options;
  if (lab.base) throw badInput(`${lab.file} only adds to ${lab.base}.`, "Give --lab that lab, or a whole one.");
  const partBytes = partSize === undefined ? undefined : parsePartSize(partSize);
  if (sign !== undefined) await requireSigningKey(sign, folder);
  if (policy !== undefined) await requireFitPolicy(job, lab, policy, sign);
  if (since !== undefined && (await isWithin(since, folder))) {
    throw badInput("The update would overwrite the bundle that it updates.", "Write it to another folder.");
  }
  const base = since === undefined ? undefined : await readBase(since);
  const contents = await gatherContents(job, await openBuilt(job, lab), options);
  return writeBundle(job, contents, folder, { sign, since: base, partBytes });
}

/** A policy that forbids the bundle's own lab would leave the workstation with none. */
async function requireFitPolicy({ home }: Job, { config }: Lab, file: string, key?: string): Promise<void> {
  if (key === undefined) throw badInput("A site policy travels only in a signed bundle.", "Add --sign KEY.");
  if (new Exposure(home).of(resolve(file)).length > 0)
    throw badInput(
      `${file} lies where a lab can write.`,
      "Read it, and keep it in a folder that is no lab's workspace.",
    );
  const policy = await readPolicyFile(file);
  if (config.server) requireServerIn([policy], config.server.url);
}
