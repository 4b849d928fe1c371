import { Command } from "commander";
import { rollBack } from "../src/host/transfer/install/rollback.ts";
import { asAdministrator } from "../src/host/transfer/install/system.ts";
import { machineFor } from "../src/host/transfer/install/system-machine.ts";
import { action } from "./common/action.ts";

export default new Command("rollback").description("return to the previous installed version").action(
  action(async (call) => {
    const job = await asAdministrator(call.job);
    const done = await rollBack(job, machineFor(job));
    return { json: done, text: `Version ${done.version} is current. Another rollback returns to ${done.replaced}.` };
  }),
);
