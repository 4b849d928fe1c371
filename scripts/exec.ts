import { Command } from "commander";
import { action } from "./common/action.ts";
import { inWorkbench } from "./common/in-workbench.ts";

export default new Command("exec")
  .description("run one command in the lab")
  .usage("[options] -- COMMAND...")
  .argument("<command...>", "the program to run, and its arguments")
  .action(action((call) => inWorkbench(call, call.args, { isBrief: true })));
