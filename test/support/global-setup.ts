import { asset } from "../../src/host/assets.ts";
import { connectPrivate } from "../../src/host/lab/engine/private-engine.ts";
import { unpackPrograms } from "../../src/host/lab/engine/private-install.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { buildSite, fetchLab } from "../../src/host/provision/provision.ts";
import { holderOf } from "../../src/host/transfer/install/holds.ts";
import { airlab } from "./cli.ts";
import { BUILT_ENV, BUILT_HOME, testJob } from "./home.ts";

/** Fetches and builds the default lab on the private Podman, once for all tests. */
export default async function setup() {
  Object.assign(process.env, BUILT_ENV);
  const job = { ...testJob(BUILT_HOME), progress: ({ type, text }) => type !== "bytes" && console.error(text) };
  const lab = await openLab(asset("lab.yaml"));
  const lock = await fetchLab(job, lab);
  await buildSite(job, lab);
  await unpackPrograms(job, lock, "conda/node");

  // The homes that held these images went with the last run.
  const { docker } = await connectPrivate(job.home);
  for (const tag of (await docker.listImages()).flatMap(({ RepoTags }) => RepoTags ?? [])) {
    if (holderOf(job.home, tag)) await docker.getImage(tag).remove();
  }
  return async () => void (await airlab(["down"], { env: BUILT_ENV }));
}
