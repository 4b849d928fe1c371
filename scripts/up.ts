import { Command } from "commander";
import { ensureLab } from "../src/host/lab/lasting.ts";
import { action } from "./common/action.ts";

export default new Command("up").description("start the lab, and leave it running").action(
  action(async ({ job, site, options }) => {
    const { workspace } = await ensureLab(job, await site({ libraries: [] }), options.workspace);
    return { json: { state: "up", workspace }, text: `The lab is up, and sees ${workspace} as /workspace.` };
  }),
);
