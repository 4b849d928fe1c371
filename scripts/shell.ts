import { Command } from "commander";
import { action } from "./shared/action.ts";
import { inWorkbench } from "./shared/in-workbench.ts";

export default new Command("shell")
  .description("a shell in the workbench")
  .action(action((call) => inWorkbench(call, ["bash"])));
