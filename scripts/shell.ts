import { Command } from "commander";
import { action } from "./common/action.ts";
import { inWorkbench } from "./common/in-workbench.ts";

export default new Command("shell")
  .description("open a bash shell in the lab")
  .action(action((call) => inWorkbench(call, ["bash"])));
