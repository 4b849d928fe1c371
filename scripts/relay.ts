import { Command } from "commander";
import { serveRelay } from "../src/host/lab/relay/lasting.ts";
import { action } from "./common/action.ts";

export default new Command("relay")
  .description("connect the lab to the outside model server in lab.yaml, until Ctrl-C; `up` does this for you")
  .action(
    action(async ({ job, lab }) => {
      await serveRelay(job, await lab());
      return { json: { state: "stopped" }, text: "The relay has stopped." };
    }),
  );
