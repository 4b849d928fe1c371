import { Command } from "commander";
import { withClients } from "../src/host/provision/clients.ts";
import { describeChange, updateLock } from "../src/host/provision/lock/update-lock.ts";
import { action } from "./common/action.ts";

export default new Command("lock")
  .description("resolve lab.yaml into its lock, keeping the versions already locked")
  .option("--update [name...]", "move these packages, or all, to their newest versions")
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
