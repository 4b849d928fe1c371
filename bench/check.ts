// Times `airlab check` with the lab up, against plain `verilator --binary` in the same workbench.
// docs/tasks.md has the command and the figures.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { asset } from "../src/assets.ts";

const RUNS = 5;
const folder = mkdtempSync(join(tmpdir(), "airlab-bench-"));
cpSync(asset("examples/counter"), folder, { recursive: true });
const repaired = readFileSync(join(folder, "counter.sv"), "utf8").replace("4'd10", "4'd9");

function seconds(args: string[], exitCode: number): number {
  const start = performance.now();
  const run = spawnSync(process.execPath, [asset("bin/airlab.js"), ...args], { cwd: folder, encoding: "utf8" });
  if (run.status !== exitCode) throw new Error(`airlab ${args.join(" ")}: ${run.stdout}${run.stderr}`);
  return (performance.now() - start) / 1000;
}

/** The median time of a command, each time after an edit that no cache has seen. */
function afterEdit(args: string[], exitCode: number, runs: number, ending = ";"): number {
  const times = Array.from({ length: runs }, () => {
    const line = `  initial $display("${Math.random()}")${ending}\nendmodule`;
    writeFileSync(
      join(folder, "counter.sv"),
      repaired.replace("endmodule", () => line),
    );
    return seconds(args, exitCode);
  });
  return times.sort((a, b) => a - b)[runs >> 1] ?? Number.NaN;
}

try {
  seconds(["up", "--workspace", folder], 0);
  const plainLine = "verilator --binary -Wno-fatal --Mdir /tmp/plain --top tb counter.sv tb.sv && /tmp/plain/Vtb";
  const plainCommand = ["exec", "--", "sh", "-c", plainLine];
  afterEdit(["check"], 0, 1);
  afterEdit(plainCommand, 0, 1);
  const plain = afterEdit(plainCommand, 0, 1);
  const edit = afterEdit(["check"], 0, RUNS);
  const syntax = afterEdit(["check"], 1, RUNS, "");
  const fresh = afterEdit(["check", "--fresh"], 0, 1);
  console.table({
    "verilator --binary after an edit": { seconds: plain.toFixed(2) },
    "check after an edit": { seconds: edit.toFixed(2), target: (plain / 5).toFixed(2) },
    "check of a syntax error": { seconds: syntax.toFixed(2), target: "1.00" },
    "check --fresh": { seconds: fresh.toFixed(2) },
  });
  console.log(`Load average: ${loadavg()[0]?.toFixed(1)}`);
  process.exitCode = edit <= plain / 5 && syntax <= 1 ? 0 : 1;
} finally {
  seconds(["down"], 0);
  rmSync(folder, { recursive: true });
}
