import { resolve } from "node:path";
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { asset } from "../src/host/assets.ts";
import { openBuilt } from "../src/host/lab/site.ts";
import { readablePaths } from "../src/host/provision/lab-file/references.ts";
import { defaultOut, evaluate } from "../src/host/work/eval/evaluate.ts";
import { findCandidates } from "../src/host/work/eval/models.ts";
import { type EvalFlags, evalOptions } from "../src/host/work/eval/options.ts";
import { planEval } from "../src/host/work/eval/plan.ts";
import { exitCodeOf } from "../src/host/work/eval/report/scores.ts";
import { formatReport } from "../src/host/work/eval/report/terminal.ts";
import { openSuite } from "../src/host/work/eval/suites/open.ts";
import { requireOutOfSight } from "../src/host/work/eval/suites/sight.ts";
import { DEFAULTS } from "../src/host/work/solve/options.ts";
import { INTERRUPTED } from "../src/host/work/solve/outcome.ts";
import { action } from "./common/action.ts";
import { printableLines } from "./common/output.ts";
import { repeated } from "./common/repeated.ts";
import { withSlurmFlags } from "./common/slurm-flags.ts";

const command = new Command("eval")
  .description("score one or more models on a suite of tasks")
  .argument("[suite]", "a folder of tasks, or a copy of VerilogEval or RTLLM (default: airlab's own tasks)")
  .option("--model <name>", "a model to score; repeat it for each (default: the only one)", repeated)
  .option("--samples <n>", "how many times each model tries each task", "1")
  .option("--baseline", "for comparison, also score a single request with no feedback for each sample")
  .option("--task <pattern>", "run only tasks with this in their names; * matches any text; may be repeated", repeated)
  .option("--first <n>", "run only the first n tasks")
  .option("--max-rounds <n>", "the most rounds of editing and checking for each sample", DEFAULTS.maxRounds)
  .option("--timeout <duration>", "the time limit for each sample", DEFAULTS.timeout)
  .option("--silence <duration>", "how long the model server may send nothing", DEFAULTS.silence)
  .option("--mode <mode>", "how the model works: auto, tools, text or plain, as in `airlab solve`")
  .option("--seed <n>", "the first sample's seed; each further one adds 1 (default: 1)")
  .option("--endpoint <url>", "use the models of this OpenAI-compatible server")
  .option("--out <dir>", "where the results go (default: the suite's folder under runs/ in AIRLAB_HOME)")
  .option("--fresh", "repeat the runs that have a result already");

export default withSlurmFlags(command).action(
  action<EvalFlags & { out?: string }>(async ({ job, args: [path = asset("examples", "suite")], ...call }) => {
    const options = evalOptions(call.options);
    const suite = await openSuite(job, path, options.choice);
    const lab = await call.lab();
    requireOutOfSight(suite, readablePaths(lab.config));
    const candidates = await findCandidates(job, lab, options.models, options.solve);
    const site = await openBuilt(job, lab);
    const plan = planEval(suite, candidates, options, JSON.stringify([manifest.version, site.build.key, lab.config]));
    const report = await evaluate(job, site, plan, resolve(call.options.out ?? defaultOut(job.home, suite.path)));
    const exitCode = job.signal.aborted ? INTERRUPTED : exitCodeOf(report);
    return { json: report, text: printableLines(formatReport(report)), exitCode };
  }),
);
