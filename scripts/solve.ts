import { resolve } from "node:path";
import { Command } from "commander";
import { requireAllowedServer } from "../src/host/lab/site-policy/enforce.ts";
import { DEFAULTS, type Flags, solveOptions } from "../src/host/work/solve/options.ts";
import { exitCodeOf } from "../src/host/work/solve/outcome.ts";
import { formatOutcomes, summaryOf } from "../src/host/work/solve/report.ts";
import { solveAll } from "../src/host/work/solve/solve.ts";
import { openTask } from "../src/host/work/solve/user-files.ts";
import { action } from "./common/action.ts";
import { printableLines } from "./common/output.ts";

export default new Command("solve")
  .description("have a model edit a task's files until `airlab check` passes")
  .argument("[tasks...]", "the folder or file of each task (default: here)")
  .option("--max-rounds <n>", "the most rounds of editing and checking for each attempt", DEFAULTS.maxRounds)
  .option("--timeout <duration>", "the time limit for each attempt", DEFAULTS.timeout)
  .option("--silence <duration>", "how long the model server may send nothing", DEFAULTS.silence)
  .option("--best-of <n>", "make this many separate attempts, and keep the first that passes", DEFAULTS.bestOf)
  .option("--parallel <n>", "how many attempts run at once (default: 1 on the lab's Ollama, 4 on another server)")
  .option("--model <name>", "the model to use (default: the only one)")
  .option("--mode <mode>", "how the model works: auto, tools, text (no tools), or plain (one request)", DEFAULTS.mode)
  .option("--seed <n>", "a seed that makes the model's sampling repeatable")
  .option("--endpoint <url>", "use this OpenAI-compatible server in place of the lab's; no audit covers it")
  .option("--review", "have a reviewing agent advise between rounds, and read a fix that passes")
  .option("--reviewer-model <name>", "as --review, with this model as the reviewer")
  .option("--out <dir>", "where records and patches go (default: runs/ in AIRLAB_HOME)")
  .action(
    action<Flags & { out?: string }>(async ({ job, args, options, site }) => {
      const settings = solveOptions(options);
      const paths = args.length > 0 ? [...new Set(args)] : [options.workspace ?? "."];
      // A mistake in the last task should show now, and not in the morning.
      for (const path of paths) await openTask(job, path, site);
      if (settings.endpoint) {
        await requireAllowedServer(job.home, settings.endpoint);
        job.progress({ type: "notice", text: `Your sources go to ${settings.endpoint}, which no audit covers.` });
      }
      const outcomes = await solveAll(job, await site(), paths, settings, resolve(options.out ?? job.home.runs));
      const text = printableLines(formatOutcomes(outcomes));
      return { json: summaryOf(outcomes), text, exitCode: exitCodeOf(outcomes) };
    }),
  );
