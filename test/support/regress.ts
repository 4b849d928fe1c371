import { join } from "node:path";
import { regressOptions } from "../../src/host/work/regress/options.ts";
import { listRuns, planRuns } from "../../src/host/work/regress/plan.ts";
import { renderPage } from "../../src/host/work/regress/report/page.ts";
import { reportOf } from "../../src/host/work/regress/report/report.ts";
import { ResultsFolder } from "../../src/host/work/results/folder.ts";
import { finding } from "../../src/shared/check/result.ts";
import { loadTask } from "../../src/shared/task/load.ts";
import { takeSnapshot } from "../../src/shared/task/snapshot.ts";
import { folderWith } from "./folders.ts";

/** A testbench whose runs each take `ms` of wall time, and whose seeds fail as their first random number has it. */
export const slowTask = (ms, more = "") => ({
  "task.yaml": `top: tb\ndesign: dut.sv\ntestbench: [tb.sv, nap.c]\n${more}`,
  "dut.sv": `module dut(input logic [2:0] a, output logic [2:0] y);
  always_comb
    if (a == 5) y = 0;
    else y = a;
endmodule
`,
  "nap.c": `#include <unistd.h>\nvoid nap(void) { usleep(${ms}000); }\n`,
  "tb.sv": `module tb;
  import "DPI-C" function void nap();
  logic [2:0] a, y;
  dut u(.*);
  initial begin
    nap();
    a = 3'($urandom);
    #1 if (y !== a) $error("a=%0d y=%0d", a, y);
    $finish;
  end
endmodule
`,
});

/** What must not depend on where or in how many parts a regression ran. */
export const essenceOf = ({ verdict, runs, groups, coverage, tasks }) => ({
  verdict,
  runs: runs.map(({ task, test, seed, verdict, error, command }) => [task, test, seed, verdict, error, command]),
  groups: groups.map(({ count, error, picture, shortest }) => [count, error, picture, shortest.seed]),
  coverage,
  tasks,
});

export const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [folder + name, text]));

/** The report of a regression of these files that no simulator saw. `outcomeOf` gives each run's, or nothing. */
export async function madeUpReport(files, outcomeOf, { flags = {}, coverage, labs = [] } = {}) {
  const folder = folderWith(files);
  const tasks = [{ name: "t", path: folder, snapshot: takeSnapshot(await loadTask(folder)) }];
  const options = regressOptions(flags);
  const plan = planRuns(tasks, listRuns(tasks, options), "lab");
  const run = (test, seed) => {
    const outcome = outcomeOf(seed, test.name);
    return outcome && { seed, node: "n1", outcome: { verdict: "pass", seconds: 1, log: "verilator.log", ...outcome } };
  };
  const points = coverage?.map((point) => ({ kind: "line", name: "block", lines: [], ...point }));
  const merged = points && {
    all: points.map((point) => ({ ...point, file: join(folder, point.file) })),
    tasks: new Map([["t", { points, isWhole: true }]]),
  };
  const out = new ResultsFolder(folderWith());
  const journal = { run, fault() {}, labs };
  const report = reportOf({
    plan,
    tests: plan.tests,
    journal,
    folder: out,
    coverage: merged,
    options,
    command: "airlab",
    seconds: 1,
  });
  return { report, out, page: () => renderPage(report, tasks, merged) };
}

export const failure = (message, time, more = {}) => ({
  verdict: "fail",
  failure: { error: finding("sim-error", message, { file: "tb.sv", line: 2 }), time, ...more },
});
