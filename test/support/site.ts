import { afterAll, beforeAll } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { openSite } from "../../src/host/lab/site.ts";
import { withThrowawayLab } from "../../src/host/lab/throwaway.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { testJob } from "./home.ts";

/** The built default lab, for calling `audit` or `withThrowawayLab` directly. */
export async function testSite() {
  const job = testJob();
  return { job, site: await openSite(job, await openLab(asset("lab.yaml"))) };
}

/** One running lab for all the tests of a file. The object is filled in before the first of them. */
export function labForAll(options) {
  const lab = {};
  let close = null;
  beforeAll(async () => {
    const { job, site } = await testSite();
    await new Promise((resolve, reject) => {
      const ended = withThrowawayLab(job, site, options, (running) => {
        Object.assign(lab, running);
        return new Promise((release) => {
          close = () => Promise.all([release(), ended]);
          resolve();
        });
      }).catch(reject);
    });
  });
  afterAll(() => close?.());
  return lab;
}

/** Gives `work` the workbench of a lab that ends with it. */
export async function inLab(options, work) {
  const { job, site } = await testSite();
  return withThrowawayLab(job, site, options, ({ boxes }) => work(boxes.workbench));
}
