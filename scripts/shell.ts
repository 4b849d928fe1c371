import { Command } from "commander";
import { action } from "./common/action.ts";
import { inWorkbench } from "./common/in-workbench.ts";

export default new Command("shell")
  .description("a shell in the workbench")
  .action(action((call) => inWorkbench(call, ["bash"])));
