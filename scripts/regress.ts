import { resolve } from "node:path";
import { Command, Option } from "commander";
import { findEngine } from "../src/host/lab/engine/find-engine.ts";
import { openBuilt } from "../src/host/lab/site.ts";
import { type RegressFlags, regressOptions } from "../src/host/work/regress/options.ts";
import { regress } from "../src/host/work/regress/regress.ts";
import { exitCodeOfRegression } from "../src/host/work/regress/report/report.ts";
import { formatRegression } from "../src/host/work/regress/report/terminal.ts";
import { readTasks } from "../src/host/work/regress/tasks.ts";
import { INTERRUPTED } from "../src/host/work/solve/outcome.ts";
import { keepHeapSmall } from "../src/shared/system/heap.ts";
import { SIMULATORS, WAVE_FORMATS } from "../src/shared/task/schema.ts";
import { shellWord } from "../src/shared/text/shell-quote.ts";
import { action } from "./common/action.ts";
import { invocation } from "./common/invocation.ts";
import { repeated } from "./common/repeated.ts";
import { withSlurmFlags } from "./common/slurm-flags.ts";

const command = new Command("regress")
  .description("run a regression of many tasks, tests and seeds, with logs, waveforms and coverage")
  .argument("[tasks...]", "tasks' folders or files, or folders with tasks below them (default: here)")
  .option("--test <name>", "run only this test; * matches any text; may be repeated", repeated)
  .option("--tag <tag>", "run only tests with this tag; may be repeated", repeated)
  .option("--seeds <n>", "run this many seeds of each test, in place of the test's own seeds")
  .option("--first-seed <n>", "the seed to count from, where seeds are given as a number (default: 1)")
  .option("--jobs <n>", "how many simulations run at once (default: one for each core); on Slurm, each job's cores")
  .option("--memory <size>", "the memory for all running simulations together (default: 80% of what is free)")
  .addOption(new Option("--simulator <name>", "use only this simulator").choices(SIMULATORS))
  .option("--coverage", "measure line, toggle and functional coverage")
  .addOption(
    new Option(
      "--waves <format>",
      "the format of the waveforms kept for runs that fail (default: the task's, or vcd)",
    ).choices(WAVE_FORMATS),
  )
  .option("--out <dir>", "where the results go (default: a folder under runs/ in AIRLAB_HOME)")
  .option("--rerun", "repeat only the runs that did not pass last time")
  .option("--restart", "start from the beginning, even if the last regression was cut short")
  .option("--shard <i/n>", "divide the runs into n parts, and run only part i")
  .option("--merge <dirs...>", "run nothing, and join the results that --shard wrote to these folders");

export default withSlurmFlags(command).action(
  action<RegressFlags & { out?: string }>(async ({ job, args, options: flags, lab, site }) => {
    keepHeapSmall();
    const options = regressOptions(flags);
    const tasks = await readTasks(job, args.length > 0 ? args : [flags.workspace ?? "."], () =>
      site({ libraries: [] }),
    );
    for (const { snapshot } of tasks) snapshot.task.waves = options.waves ?? snapshot.task.waves;
    const built = await openBuilt(job, await lab(), {
      libraries: tasks.flatMap(({ snapshot }) => snapshot.task.libraries),
    });
    const report = await regress(job, {
      ...{ tasks, options, built },
      site: async () => ({ ...built, engine: await findEngine(job, built.lock) }),
      out: flags.out && resolve(flags.out),
      command: [invocation(), ...(flags.lab ? ["--lab", shellWord(flags.lab)] : [])].join(" "),
    });
    const exitCode = job.signal.aborted ? INTERRUPTED : exitCodeOfRegression(report);
    return { json: report, text: formatRegression(report), exitCode };
  }),
);
