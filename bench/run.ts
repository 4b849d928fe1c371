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
import setup from "./setup.ts";
import tools from "./tools.ts";
import uvm from "./uvm.ts";

const benchmarks: Record<string, Benchmark> = { setup, check, regress, uvm, editor, lookup, bundle, tools };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);

const job = createJob({ progress: progressPrinter() });
const site = await buildSite(job, await openLab());
const round = (value: number) => Number(value.toPrecision(3));

function row({ name, unit, value, baseline, target, met }: Figure): string {
  const byHand = baseline === undefined ? ["", ""] : [`${round(baseline)} ${unit}`, round(value / baseline)];
  return `| ${[name, `${round(value)} ${unit}`, ...byHand, target, met ? "yes" : "NO"].join(" | ")} |`;
}

console.log(`${cpus().length} cores, ${cpus()[0]?.model}\n`);
console.log("| Measured | airlab | By hand | Ratio | Target | Met |\n|---|---|---|---|---|---|");
for (const name of names) {
  const benchmark = benchmarks[name];
  if (!benchmark) throw new Error(`No benchmark is named ${name}. Use: ${Object.keys(benchmarks).join(", ")}.`);
  for (const figure of await benchmark(job, site)) console.log(row(figure));
}
