import { asset } from "../../src/host/assets.ts";
import { openSite } from "../../src/host/lab/site.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { TEST_ENV, testJob } from "./home.ts";

/** The built default lab, for calling `audit` or `withThrowawayLab` directly. */
export async function testSite() {
  Object.assign(process.env, TEST_ENV);
  const job = testJob();
  return { job, site: await openSite(job, await openLab(asset("lab.yaml"))) };
}
