import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { $ } from "zx";
import { asset } from "../src/host/assets.ts";
import { withScratch } from "../src/host/system/scratch.ts";
import { type Benchmark, beside, medians, seconds } from "./figure.ts";

const RUNS = 5;
const PLAIN = "verilator --binary -Wno-fatal --Mdir /tmp/plain --top tb counter.sv tb.sv && /tmp/plain/Vtb";

/** `airlab check` with the lab up, against plain `verilator --binary` in the same workbench. It ends with `down`. */
const benchmark: Benchmark = (job, { lab }) =>
  withScratch(job.home, async (cwd) => {
    await cp(asset("examples/counter"), cwd, { recursive: true });
    const design = join(cwd, "counter.sv");
    const repaired = (await readFile(design, "utf8")).replace("4'd10", "4'd9");

    const airlab = (args: string[]) =>
      $({ cwd, quiet: true })`node ${asset("bin/airlab.js")} --lab ${lab.file} ${args}`;

    /** The time of a command, after an edit that no cache has seen. */
    const afterEdit = (args: string[]) => async (): Promise<number> => {
      await writeFile(design, repaired.replace("endmodule", `  initial $$display("${Math.random()}");\nendmodule`));
      return seconds(() => airlab(args));
    };

    try {
      await airlab(["up", "--workspace", cwd]);
      const both = [afterEdit(["check"]), afterEdit(["exec", "--", "sh", "-c", PLAIN])] as const;
      await medians(1, ...both);
      const [value, baseline] = await medians(RUNS, ...both);
      return [beside("From a one-line edit to a verdict, beside `verilator --binary`", value, baseline, 0.1)];
    } finally {
      await airlab(["down"]);
    }
  });

export default benchmark;
