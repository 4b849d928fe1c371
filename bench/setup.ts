import { $ } from "zx";
import { asset } from "../src/host/assets.ts";
import { withScratch } from "../src/host/system/scratch.ts";
import { atMost, type Benchmark, seconds } from "./figure.ts";

/** The real command from an empty home, on a private engine. A verdict other than air-gapped stops it. */
const benchmark: Benchmark = (job, site) =>
  withScratch(job.home, async (folder) => {
    const env = { ...process.env, AIRLAB_HOME: `${folder}/home`, AIRLAB_ENGINE: "private" };
    await $`mkdir ${folder}/lab`;
    const airlab = (...args: string[]) =>
      seconds(() => $({ env, cwd: `${folder}/lab`, quiet: true })`node ${asset("bin/airlab.js")} ${args}`);
    try {
      await airlab("init");
      return [
        atMost("`setup`, from an empty home", await airlab("setup"), 360),
        atMost("`setup`, the second time", await airlab("setup"), 90),
        atMost("`audit --exec true`", await airlab("audit", "--exec", "true"), 10),
        atMost("The images, counting a shared layer once", site.build.bytes / 1e9, 1.4, "GB"),
      ];
    } finally {
      await airlab("down");
    }
  });

export default benchmark;
