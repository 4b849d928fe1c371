import { asset } from "../../src/assets.ts";
import { openLab } from "../../src/config/lab-file.ts";
import { openSite } from "../../src/lab/site.ts";
import { TEST_ENV, testJob } from "./home.ts";

/** The built default lab, for calling `audit` or `withThrowawayLab` directly. */
export async function testSite() {
  Object.assign(process.env, TEST_ENV);
  const job = testJob();
  return { job, site: await openSite(job, await openLab(asset("lab.yaml"))) };
}
