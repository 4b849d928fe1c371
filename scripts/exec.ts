import { Command } from "commander";
import { action } from "./common/action.ts";
import { inWorkbench } from "./common/in-workbench.ts";

export default new Command("exec")
  .description("one command in the workbench")
  .usage("[options] -- COMMAND...")
  .argument("<command...>")
  .action(action((call) => inWorkbench(call, call.args, { isBrief: true })));
