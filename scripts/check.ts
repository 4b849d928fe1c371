import { dirname, resolve } from "node:path";
import { Command, Option } from "commander";
import { check } from "../src/host/work/check/check.ts";
import { readTask } from "../src/host/work/check/read-task.ts";
import { formatDigest, formatResult } from "../src/shared/check/report.ts";
import { exitCodeOf } from "../src/shared/check/result.ts";
import { badInput } from "../src/shared/error.ts";
import { runFlags, type TaskFlags } from "../src/shared/task/flags.ts";
import { isFolder } from "../src/shared/task/paths.ts";
import { SIMULATORS, type SimulatorName } from "../src/shared/task/schema.ts";
import { action } from "./common/action.ts";
import { repeated } from "./common/repeated.ts";

interface Options extends TaskFlags {
  top?: string;
  simulator?: SimulatorName;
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
  .description("the verdict on a task, with no model")
  .argument("[paths...]", "a task's folder or file, or source files with --top (default: here)")
  .option("--top <module>", "the top module, for sources with no task.yaml")
  .option("--test <name>", "only this test; may have *")
  .option("--seed <n>", "only this seed")
  .option("--out <dir>", "keep the logs, the files that runs write, a failure's waveform, JSON and JUnit there")
  .option("--coverage", "measure coverage, and name the first gaps")
  .option("--pass <pattern>", "a line that the testbench must print")
  .option("--fail <pattern>", "a line that nothing may print")
  .option("--finish <file:line>", "the $finish or $stop that ends a good run")
  .option("--excuse <pattern>", "a line that only looks like a failure; may be repeated", repeated)
  .option("--waive <name>", "an assertion's label or a check's file:line, to leave out; may be repeated", repeated)
  .option("--smoke", "accept a testbench that checks nothing")
  .option("--warnings", "show each lint warning")
  .addOption(new Option("--simulator <name>", "use only this simulator").choices(SIMULATORS))
  .option("--lint", "stop before compiling")
  .option("--waves <file>", "write a .vcd or .fst waveform of the first run that failed, or else of the first run")
  .option("--digest", "print at most 2 kB, as a model gets it")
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
      const chosen = runFlags(options);
      const paths = args.length === 0 && options.workspace ? [options.workspace] : args;
      const { snapshot } = await readTask(job, paths, { ...options, site: () => site({ libraries: [] }) });
      const result = await check(job, await site({ libraries: snapshot.task.libraries }), snapshot, {
        ...chosen,
        waves,
        out: options.out && resolve(options.out),
        fresh: options.fresh,
        until: options.lint ? "lint" : undefined,
        simulators: options.simulator && [options.simulator],
      });
      const text = options.digest ? formatDigest(result) : formatResult(result, options);
      return { json: result, text, exitCode: exitCodeOf(result.verdict) };
    }),
  );
