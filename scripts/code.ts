import { Command } from "commander";
import { ignoredInProject } from "../src/host/work/code/project.ts";
import { action } from "./common/action.ts";
import { inWorkbench } from "./common/in-workbench.ts";

export default new Command("code")
  .description("start OpenCode, the coding agent, in the lab")
  .argument("[args...]", "arguments to pass on to OpenCode")
  .allowUnknownOption()
  .action(
    action((call) =>
      inWorkbench(call, ["opencode", ...call.args], {
        async before({ workspace }) {
          for (const text of await ignoredInProject(workspace)) call.job.progress({ type: "notice", text });
        },
      }),
    ),
  );
