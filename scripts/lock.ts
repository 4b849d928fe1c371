import { Command } from "commander";
import { withClients } from "../src/host/provision/clients.ts";
import { describeChange, updateLock } from "../src/host/provision/lock/update-lock.ts";
import { action } from "./common/action.ts";

export default new Command("lock")
  .description("record exact package versions for lab.yaml in its lock file, keeping those already there")
  .option("--update [name...]", "move these packages to their newest versions, or all packages if none is named")
  .action(
    action<{ update?: true | string[] }>(async (call) => {
      const { job, options } = call;
      const lab = await call.lab();
      const update = options.update === true ? "all" : options.update;
      const { changes } = await withClients(job, lab, (clients) => updateLock(job, clients, lab, { update }));
      const { server } = lab.config;
      return {
        json: { lock: lab.lockFile, changes },
        text: [
          ...changes.map(describeChange),
          ...(server ? [`This lab sends its prompts to the model server at ${server.url}.`] : []),
          `${lab.lockFile} is up to date.`,
        ].join("\n"),
      };
    }),
  );
