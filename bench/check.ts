import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { $ } from "zx";
import { asset } from "../src/host/assets.ts";
import { withScratch } from "../src/host/system/scratch.ts";
import { atMost, type Benchmark, seconds } from "./figure.ts";

const RUNS = 5;
const PLAIN = "verilator --binary -Wno-fatal --Mdir /tmp/plain --top tb counter.sv tb.sv && /tmp/plain/Vtb";

/** `airlab check` with the lab up, against plain `verilator --binary` in the same workbench. It ends with `down`. */
const benchmark: Benchmark = (job, { lab }) =>
  withScratch(job.home, async (cwd) => {
    await cp(asset("examples/counter"), cwd, { recursive: true });
    const design = join(cwd, "counter.sv");
    const repaired = (await readFile(design, "utf8")).replace("4'd10", "4'd9");

    async function airlab(args: string[], exitCode = 0): Promise<void> {
      const run = await $({
        cwd,
        quiet: true,
        nothrow: true,
      })`node ${asset("bin/airlab.js")} --lab ${lab.file} ${args}`;
      if (run.exitCode !== exitCode) throw new Error(`airlab ${args.join(" ")}: ${run.stdall}`);
    }

    /** The median time of a command, each time after an edit that no cache has seen. */
    async function afterEdit(runs: number, args: string[], { ending = ";", exitCode = 0 } = {}): Promise<number> {
      const times: number[] = [];
      while (times.length < runs) {
        const line = `  initial $display("${Math.random()}")${ending}\nendmodule`;
        await writeFile(
          design,
          repaired.replace("endmodule", () => line),
        );
        times.push(await seconds(() => airlab(args, exitCode)));
      }
      return times.sort((a, b) => a - b)[runs >> 1] ?? Number.NaN;
    }

    try {
      await airlab(["up", "--workspace", cwd]);
      const plain = ["exec", "--", "sh", "-c", PLAIN];
      for (const warmUp of [["check"], plain]) await afterEdit(1, warmUp);
      const baseline = await afterEdit(1, plain);
      const value = await afterEdit(RUNS, ["check"]);
      const broken = { ending: "", exitCode: 1 };
      return [
        {
          name: "check, after a one-line edit",
          unit: "s",
          value,
          baseline,
          target: "at most a fifth of verilator --binary",
          met: value <= baseline / 5,
        },
        {
          ...atMost("check, of a syntax error", await afterEdit(RUNS, ["check"], broken), 1),
          baseline: await afterEdit(RUNS, ["exec", "--", "verilator", "--lint-only", "counter.sv"], broken),
        },
      ];
    } finally {
      await airlab(["down"]);
    }
  });

export default benchmark;
