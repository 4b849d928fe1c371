import { relative } from "node:path";
import { Command } from "commander";
import { initTask, type TaskInitOptions } from "../src/host/work/task-init/init-task.ts";
import { shellWord } from "../src/shared/text/shell-quote.ts";
import { action } from "./common/action.ts";
import { printableLines } from "./common/output.ts";
import { repeated } from "./common/repeated.ts";

const init = new Command("init")
  .description("write a first task.yaml for an existing project")
  .argument("[dir]", "the project, or the folder of one testbench (default: here)")
  .option("--top <module>", "the testbench's top module, or the design's for cocotb")
  .option("--sources <dir>", "a further folder of modules and headers; may be repeated", repeated)
  .option("--name <file>", "the task file's name (default: task.yaml)")
  .action(
    action<TaskInitOptions>(async ({ args: [folder], options }) => {
      const { text, ...made } = initTask(folder ?? options.workspace ?? ".", options);
      const file = relative(".", made.file);
      return {
        json: made,
        text: printableLines(`${text}\nWrote ${file}. Read it, and run \`airlab check ${shellWord(file)}\`.`),
      };
    }),
  );

export default new Command("task")
  .description("make task files, which tell airlab how to check a design")
  .addCommand(init);
