import { Command } from "commander";
import { withClients } from "../src/host/provision/clients.ts";
import { fetchPackages } from "../src/host/provision/fetch-packages.ts";
import { fetchSupplies } from "../src/host/provision/fetch-supplies.ts";
import { requireFreshLock } from "../src/host/provision/lock/lock-file.ts";
import { describeMissing, restoreModels } from "../src/host/provision/models/restore.ts";
import { refuseInSystem } from "../src/host/transfer/install/system.ts";
import { Exit } from "../src/shared/error.ts";
import { action } from "./common/action.ts";
import { printableLines } from "./common/output.ts";

export default new Command("fetch").description("download the packages and models that the lock file lists").action(
  action(async ({ job, lab }) => {
    refuseInSystem(job.home);
    const lock = await requireFreshLock(await lab());
    await fetchSupplies(job, await lab(), lock.supplies);
    const counts = await withClients(job, await lab(), (clients) => fetchPackages(job, clients, lock));
    const models = await restoreModels(job, await lab());
    const lines = [
      `The store has all ${counts.total} packages (${counts.fetched} fetched now).`,
      ...models.fetched.map((name) => `Fetched the model ${name}.`),
      ...describeMissing(models),
    ];
    const exitCode = models.missing.length > 0 ? Exit.couldNotRun : Exit.yes;
    return { json: { ...counts, models }, text: printableLines(lines.join("\n")), exitCode };
  }),
);
