import { Command } from "commander";
import { Exit } from "../src/error.ts";
import { requireFreshLock } from "../src/lock/lock-file.ts";
import { describeMissing, restoreModels } from "../src/model/restore.ts";
import { withClients } from "../src/setup/clients.ts";
import { fetchPackages } from "../src/setup/fetch-packages.ts";
import { fetchSupplies } from "../src/setup/fetch-supplies.ts";
import { action } from "./shared/action.ts";
import { printableLines } from "./shared/output.ts";

export default new Command("fetch").description("download the locked packages and models into the store").action(
  action(async ({ job, lab }) => {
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
