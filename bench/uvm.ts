import { appendFile, cp, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { $ } from "zx";
import { asset } from "../src/host/assets.ts";
import { withScratch } from "../src/host/system/scratch.ts";
import { atMost, type Benchmark, seconds } from "./figure.ts";

const RUNS = 5;

/** `airlab check` of a UVM test that has not changed, with the lab up. Its simulation is counted too. It ends with `down`. */
const benchmark: Benchmark = async (job) => {
  const uvm = process.env.AIRLAB_TEST_UVM;
  if (!uvm) {
    job.progress({ type: "notice", text: "UVM is not measured: set AIRLAB_TEST_UVM to Accellera's source." });
    return [];
  }
  return withScratch(job.home, async (cwd) => {
    const airlab = (...args: string[]) => $({ cwd, quiet: true })`node ${asset("bin/airlab.js")} ${args}`;
    await cp(asset("test/fixtures/uvm-project"), join(cwd, "t"), { recursive: true });
    await appendFile(join(cwd, "t/task.yaml"), "plusargs: [+UVM_TESTNAME=backdoor_test]\n");
    await writeFile(join(cwd, "lab.yaml"), `libraries: { uvm: ${JSON.stringify(uvm)} }`);
    try {
      for (const args of [["lock"], ["build"], ["up", "--workspace", "t"], ["check", "t"]]) await airlab(...args);
      const times: number[] = [];
      while (times.length < RUNS) times.push(await seconds(() => airlab("check", "t")));
      return [atMost("check, of an unchanged UVM test", times.sort((a, b) => a - b)[RUNS >> 1] ?? Number.NaN, 4.3)];
    } finally {
      await airlab("down");
    }
  });
};

export default benchmark;
