import { readdir, readFile, writeFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { $ } from "zx";
import { asset } from "../src/host/assets.ts";
import { withScratch } from "../src/host/system/scratch.ts";
import { type Benchmark, beside, type Figure, seconds } from "./figure.ts";

const SEEDS = 1000;
const CYCLES = [20, 30_000, 100_000];
const DESIGN = `module acc(input clk, input [15:0] d, output logic [31:0] sum = 0);
  always_ff @(posedge clk) sum <= sum + 32'(d);
endmodule
`;
const TESTBENCH = `module tb;
  logic clk = 0;
  logic [15:0] d;
  logic [31:0] sum, want = 0;
  int cycles;
  acc dut(.*);
  initial begin
    if (!$value$plusargs("cycles=%d", cycles)) $fatal;
    repeat (cycles) begin
      d = 16'($urandom);
      want += 32'(d);
      #1 clk = 1;
      #1 clk = 0;
      if (sum !== want) $error("sum=%0d, want %0d", sum, want);
    end
    $display("sum=%0d", sum);
    $finish;
  end
endmodule
`;
const TESTS = CYCLES.map((cycles) => `  c${cycles}: { plusargs: +cycles=${cycles} }\n`).join("");

/** The peak memory of the command and of the judge in its lab, in MB. The judge is seen only under an engine on this kernel. */
async function peakMemory(work: Promise<unknown>): Promise<number> {
  const peaks = new Map<string, number>();
  const look = async (): Promise<void> => {
    for (const pid of (await readdir("/proc")).filter((name) => /^\d+$/.test(name))) {
      const line = await readFile(`/proc/${pid}/cmdline`, "utf8").catch(() => "");
      if (!/^node\0.*(airlab\.js\0.*\0|judge\.mjs\0--)regress\0/.test(line)) continue;
      const [, kB] = /VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${pid}/status`, "utf8").catch(() => "")) ?? [];
      if (kB) peaks.set(pid, Number(kB) / 1000);
    }
  };
  const timer = setInterval(look, 100);
  await work.finally(() => clearInterval(timer));
  return [...peaks.values()].reduce((sum, each) => sum + each, 0);
}

/**
 * The whole `airlab regress` command, with its build cached, against only the runs of a binary that Verilator built with
 * its own defaults, in the same image. Those keep no log, and judge nothing. It ends with `down`.
 */
const benchmark: Benchmark = (job, { lab }) =>
  withScratch(job.home, async (cwd) => {
    const task = `top: tb\ndesign: acc.sv\ntestbench: tb.sv\nsimulators: verilator\ntests:\n${TESTS}`;
    for (const [name, text] of Object.entries({ "task.yaml": task, "acc.sv": DESIGN, "tb.sv": TESTBENCH }))
      await writeFile(join(cwd, name), text);
    const airlab = (...args: string[]) =>
      $({ cwd, quiet: true })`node ${asset("bin/airlab.js")} --lab ${lab.file} ${args}`;
    const regress = (cycles: number, seeds: number) =>
      airlab("regress", "--test", `c${cycles}`, "--seeds", `${seeds}`, "--out", `out-${cycles}-${seeds}`);
    const figures: Figure[] = [];
    try {
      await airlab("up", "--workspace", cwd);
      await airlab("exec", "--", "sh", "-c", "verilator --binary -Wno-fatal --Mdir /tmp/plain --top tb acc.sv tb.sv");
      await regress(20, 100);
      for (const cycles of CYCLES) {
        const each = `xargs -P ${availableParallelism()} -I {} /tmp/plain/Vtb +cycles=${cycles} +verilator+seed+{}`;
        const { stderr } = await airlab(
          "exec",
          "--",
          "bash",
          "-c",
          `TIMEFORMAT=%R; time (seq ${SEEDS} | ${each} >/dev/null)`,
        );
        const baseline = Number(stderr.trim().split("\n").at(-1));
        const value = await seconds(() => regress(cycles, SEEDS));
        const name = `\`regress\`, 1,000 seeds of ${Math.round(baseline * availableParallelism())} ms, beside \`xargs -P\``;
        figures.push(beside(name, value, baseline, 1.2));
      }
      const [baseline, value] = [await peakMemory(regress(20, SEEDS)), await peakMemory(regress(20, 10 * SEEDS))];
      return [...figures, { ...beside("Its memory for 10,000 seeds, beside 1,000", value, baseline, 1.2), unit: "MB" }];
    } finally {
      await airlab("down");
    }
  });

export default benchmark;
