import { Command } from "commander";
import { formatEnvFile } from "../src/host/lab/compose/env-file.ts";
import { ownFolders, prepareVariables, resolveWorkspace } from "../src/host/lab/variables.ts";
import { action } from "./common/action.ts";

export default new Command("env")
  .description("print compose.yaml's variables and the engine's address, as an env file")
  .action(
    action(async (call) => {
      const { home } = call.job;
      const site = await call.site();
      const folders = ownFolders(home, await resolveWorkspace(call.options.workspace ?? "."));
      const variables = { ...(await prepareVariables(home, site, folders)), DOCKER_HOST: site.engine.address };
      return { json: variables, text: formatEnvFile(variables) };
    }),
  );
