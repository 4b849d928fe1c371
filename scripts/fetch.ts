import { Command } from "commander";
import { requireFreshLock } from "../src/lock/lock-file.ts";
import { withClients } from "../src/packages/clients.ts";
import { fetchPackages } from "../src/store/fetch.ts";
import { fetchSupplies } from "../src/tools/fetch.ts";
import { action } from "./shared/action.ts";

export default new Command("fetch").description("download the locked packages into the store").action(
  action(async ({ job, lab }) => {
    const lock = await requireFreshLock(await lab());
    await fetchSupplies(job, await lab(), lock.supplies);
    const counts = await withClients(job, (clients) => fetchPackages(job, clients, lock));
    return { json: counts, text: `The store has all ${counts.total} packages (${counts.fetched} fetched now).` };
  }),
);
