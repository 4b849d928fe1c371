import { dirname, resolve } from "node:path";
import { Command, Option } from "commander";
import { check } from "../src/host/work/check/check.ts";
import { checkResults, emitTask } from "../src/host/work/check/hand-off.ts";
import { readTask } from "../src/host/work/check/read-task.ts";
import { OUTSIDE_SIMULATORS, VENDORS } from "../src/shared/check/hand-off.ts";
import { formatDigest, formatResult } from "../src/shared/check/report.ts";
import { exitCodeOf, type RunnerName } from "../src/shared/check/result.ts";
import { badInput } from "../src/shared/error.ts";
import { runFlags, type TaskFlags } from "../src/shared/task/flags.ts";
import { isFolder } from "../src/shared/task/paths.ts";
import { SIMULATORS } from "../src/shared/task/schema.ts";
import { action } from "./common/action.ts";
import { repeated } from "./common/repeated.ts";

interface Options extends TaskFlags {
  top?: string;
  simulator?: RunnerName;
  emit?: string;
  results?: string;
  lint?: boolean;
  warnings?: boolean;
  waves?: string;
  digest?: boolean;
  fresh?: boolean;
  test?: string;
  seed?: string;
  coverage?: boolean;
  out?: string;
}

export default new Command("check")
  .description("lint and simulate a design with its testbench, and say whether it passes; no model is used")
  .argument("[paths...]", "a task's folder or file, or source files with --top (default: here)")
  .option("--top <module>", "the top module, for sources with no task.yaml")
  .option("--test <name>", "run only this test; * matches any text")
  .option("--seed <n>", "run only this seed")
  .option(
    "--out <dir>",
    "keep the logs, the files that runs write, a failure's waveform, JSON and JUnit in this folder",
  )
  .option("--coverage", "measure coverage, and list the first things that were not covered")
  .option("--pass <pattern>", "pass only if the testbench prints a line that matches")
  .option("--fail <pattern>", "fail if any printed line matches")
  .option("--finish <file:line>", "the place of the $finish or $stop that ends a good run")
  .option(
    "--excuse <pattern>",
    "ignore printed lines that match, which only look like failures; may be repeated",
    repeated,
  )
  .option(
    "--waive <name>",
    "leave out the assertion with this label, or the check at this file:line; may be repeated",
    repeated,
  )
  .option("--smoke", "accept a testbench that checks nothing")
  .option("--warnings", "show each lint warning")
  .addOption(new Option("--simulator <name>", "use only this simulator").choices([...SIMULATORS, ...VENDORS]))
  .option("--lint", "only lint the sources, and stop before compiling")
  .option("--waves <file>", "write a .vcd or .fst waveform of the first run that failed, or else of the first run")
  .addOption(
    new Option("--emit <dir>", "write a folder for DSim, VCS, Xcelium or Questa to run, outside the lab").conflicts([
      "results",
      "out",
      "lint",
      "waves",
      "coverage",
    ]),
  )
  .addOption(
    new Option(
      "--results <dir>",
      "give a verdict on the logs in a folder that --emit wrote, once it has been run",
    ).conflicts(["lint", "waves", "coverage", "test", "seed"]),
  )
  .option("--digest", "print the short summary that a model is given, of at most 2 kB")
  .option("--fresh", "use new containers and no cache")
  .action(
    action<Options>(async ({ job, args, options, site }) => {
      const waves = options.waves && resolve(options.waves);
      if (waves && !(/\.(vcd|fst)$/i.test(waves) && isFolder(dirname(waves)))) {
        throw badInput(
          `The waveform cannot go to ${options.waves}.`,
          "Name a .vcd or .fst file in a folder that exists.",
        );
      }
      const folder = options.emit ?? options.results;
      if (folder === "") throw badInput("The folder's name is empty.", "Name a folder after --emit or --results.");
      const inside = SIMULATORS.find((name) => name === options.simulator);
      const outside = OUTSIDE_SIMULATORS.find((name) => name === options.simulator);
      if (options.simulator && !(folder ? outside : inside)) {
        throw folder
          ? badInput("sukimasim runs in the lab.", "Leave out --emit and --results.")
          : badInput(`${options.simulator} needs a licence server, so it is not in the lab.`, "Add --emit DIR.");
      }
      const chosen = runFlags(options);
      const paths = args.length === 0 && options.workspace ? [options.workspace] : args;
      const { snapshot } = await readTask(job, paths, { ...options, site: () => site({ libraries: [] }) });
      const opened = await site({ libraries: snapshot.task.libraries });
      const common = { ...chosen, out: options.out && resolve(options.out), fresh: options.fresh };
      const result =
        folder === undefined
          ? await check(job, opened, snapshot, {
              ...common,
              waves,
              until: options.lint ? "lint" : undefined,
              simulators: inside && [inside],
            })
          : await (options.emit ? emitTask : checkResults)(job, opened, snapshot, resolve(folder), {
              ...common,
              simulator: outside,
            });
      const text = options.digest ? formatDigest(result) : formatResult(result, options);
      return { json: result, text, exitCode: exitCodeOf(result.verdict) };
    }),
  );
