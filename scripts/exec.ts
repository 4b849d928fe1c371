import { Command } from "commander";
import { action } from "./common/action.ts";
import { inWorkbench } from "./common/in-workbench.ts";

export default new Command("exec")
  .description("one command in the workbench")
  .usage("[options] -- COMMAND...")
  .argument("<command...>")
  // Through a shell, a missing command is "not found" with exit code 127 on every engine.
  .action(action((call) => inWorkbench(call, ["sh", "-c", 'exec "$@"', "airlab", ...call.args], { isBrief: true })));
