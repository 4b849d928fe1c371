import { Command } from "commander";
import { rollBack } from "../src/host/transfer/install/rollback.ts";
import { thisMachine } from "../src/host/transfer/install/this-machine.ts";
import { action } from "./common/action.ts";

export default new Command("rollback").description("return to the previous installed version").action(
  action(async ({ job }) => {
    const done = await rollBack(job, thisMachine);
    return { json: done, text: `Version ${done.version} is current. Another rollback returns to ${done.replaced}.` };
  }),
);
