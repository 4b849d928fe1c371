import { asset } from "../../src/host/assets.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { buildSite, fetchLab } from "../../src/host/provision/provision.ts";
import { airlab } from "./cli.ts";
import { TEST_ENV, testJob } from "./home.ts";

/** Fetches and builds the default lab on the private Podman, once for all of test/lab. */
export default async function setup() {
  Object.assign(process.env, TEST_ENV);
  const job = { ...testJob(), progress: ({ type, text }) => type !== "bytes" && console.error(text) };
  const lab = await openLab(asset("lab.yaml"));
  await fetchLab(job, lab);
  await buildSite(job, lab);
  return async () => void (await airlab(["down"]));
}
