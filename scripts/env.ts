import { Command } from "commander";
import { formatEnvFile } from "../src/host/lab/compose/env-file.ts";
import { composeVariables } from "../src/host/lab/compose/offer.ts";
import { resolveWorkspace } from "../src/host/lab/variables.ts";
import { openHistory } from "../src/host/lab/workspace-home.ts";
import { action } from "./common/action.ts";

export default new Command("env")
  .description("print the variables that Compose needs to start the lab, as an env file")
  .action(
    action(async (call) => {
      const site = await call.site();
      const workspace = await resolveWorkspace(call.job.home, call.options.workspace ?? ".");
      await openHistory(call.job, workspace);
      const variables = { ...(await composeVariables(call.job, site, workspace)), DOCKER_HOST: site.engine.address };
      return { json: variables, text: formatEnvFile(variables) };
    }),
  );
