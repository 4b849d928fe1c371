// `npm run bench [NAME...]` measures the speed and size targets, on a lab that `npm start` has built.
import { cpus } from "node:os";
import { progressPrinter } from "../scripts/common/output.ts";
import { createJob } from "../src/host/job.ts";
import { openLab } from "../src/host/provision/lab-file/lab-file.ts";
import { buildSite } from "../src/host/provision/provision.ts";
import bundle from "./bundle.ts";
import check from "./check.ts";
import editor from "./editor.ts";
import type { Benchmark, Figure } from "./figure.ts";
import lookup from "./lookup.ts";
import regress from "./regress.ts";
import release from "./release.ts";
import setup from "./setup.ts";
import tools from "./tools.ts";
import uvm from "./uvm.ts";
import weights from "./weights.ts";

const benchmarks: Record<string, Benchmark> = {
  setup,
  release,
  check,
  regress,
  uvm,
  editor,
  lookup,
  bundle,
  weights,
  tools,
};
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);

const job = createJob({ progress: progressPrinter() });
const site = await buildSite(job, await openLab());
const round = (value: number) => Number(value.toPrecision(3));

function row({ name, unit, value, baseline, target, met }: Figure): string {
  const compared = baseline === undefined ? ["", ""] : [`${round(baseline)} ${unit}`, (value / baseline).toFixed(2)];
  const outcome = met === undefined ? "" : met ? "yes" : "**no**";
  return `| ${[name, `${round(value)} ${unit}`, ...compared, target ?? "", outcome].join(" | ")} |`;
}

console.log(`${cpus().length} cores, ${cpus()[0]?.model}\n`);
console.log("| Measured | airlab | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|");
for (const name of names) {
  const benchmark = benchmarks[name];
  if (!benchmark) throw new Error(`No benchmark is named ${name}. Use: ${Object.keys(benchmarks).join(", ")}.`);
  for (const figure of await benchmark(job, site)) console.log(row(figure));
}
