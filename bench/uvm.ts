import { appendFile, cp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { $ } from "zx";
import { asset } from "../src/host/assets.ts";
import { withScratch } from "../src/host/system/scratch.ts";
import { sharedCache } from "../src/host/work/check/judge-lab.ts";
import { readText } from "../src/shared/system/files.ts";
import { atMost, type Benchmark, beside, medians, processorSeconds, seconds } from "./figure.ts";

const RUNS = 5;
/** It leaves out UVM's C, and only compiles, so it does a little less than `check`. */
const PLAIN = `verilator --binary -j 0 -Wno-fatal --Mdir "$HOME/plain" --top tb +define+UVM_NO_DPI \\
  +incdir+/opt/libraries/uvm/src /opt/libraries/uvm/src/uvm_pkg.sv regs.sv tb.sv > /dev/null 2>&1; status=$?
rm -rf "$HOME/plain"; exit $status`;

/** `airlab check` of a UVM test, with the lab up. Its simulation is counted too. It ends with `down`. */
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
      for (const args of [["lock"], ["build"], ["up", "--workspace", "t"]]) await airlab(...args);
      // The library's objects may be there from an earlier run.
      await rm(join(await sharedCache(job.home), ".cache/airlab-sim/objects"), { recursive: true, force: true });
      const check = () => airlab("check", "t");
      const first = await processorSeconds(check);
      const [unchanged] = await medians(RUNS, () => seconds(check));
      const design = join(cwd, "t/regs.sv");
      await writeFile(design, (await readText(design)).replace("endmodule", "initial $display;\nendmodule"));
      const edited = await seconds(check);
      const plain = await processorSeconds(() => airlab("exec", "--workspace", "t", "--", "sh", "-c", PLAIN));
      return [
        beside("A UVM test's first compile, in processor time, beside `verilator --binary -j`", first, plain, 0.5),
        { name: "`check` of that test, after a one-line edit", unit: "s", value: edited },
        atMost("`check` of that test, unchanged", unchanged, 4.3),
      ];
    } finally {
      await airlab("down");
    }
  });
};

export default benchmark;
