import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "../src/host/job.ts";
import { hashSource } from "../src/host/provision/supplies/local-source.ts";
import { withScratch } from "../src/host/system/scratch.ts";
import { seconds } from "./figure.ts";

/** What a supplied folder of 20,000 files and 400 MB adds to each command, against reading it every time. */
export default function tools(job: Job) {
  return withScratch(job.home, async (scratch) => {
    const source = join(scratch, "source");
    for (let folder = 0; folder < 200; folder++) {
      await mkdir(join(source, `${folder}`), { recursive: true });
      const write = (_: unknown, file: number) => writeFile(join(source, `${folder}/${file}`), Buffer.alloc(20_000));
      await Promise.all(Array.from({ length: 100 }, write));
    }
    // Files that have just changed are not remembered.
    await sleep(2100);
    const hash = () => hashSource({ ...job.home, root: scratch }, source, []);
    const [baseline, value] = [await seconds(hash), await seconds(hash)];
    const name = "Seeing that a supplied folder of 20,000 files is unchanged, beside hashing it";
    return [{ name, unit: "s", value, baseline, target: "0.5 s", met: value < 0.5 }];
  });
}
