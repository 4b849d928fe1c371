import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Job } from "../job.ts";
import { clientRunner } from "../lab/engine/client-runner.ts";
import { withScratch } from "../system/scratch.ts";
import type { Lab } from "./lab-file/lab-file.ts";
import { platformOf } from "./lab-file/target.ts";
import { aptClient } from "./packages/apt.ts";
import type { Client, ClientFactory, Clients, PackageSource } from "./packages/client.ts";
import { condaClient } from "./packages/conda.ts";
import { npmClient } from "./packages/npm.ts";
import { pipClient } from "./packages/pip.ts";

/** Lends `work` the package clients, set to the lab's platform. None of them runs until it is asked for something. */
export function withClients<T>(job: Job, { config }: Lab, work: (clients: Clients) => Promise<T>): Promise<T> {
  const run = clientRunner(job, config.clients);
  return withScratch(job.home, (folder) => {
    const make = (source: PackageSource, factory: ClientFactory): Client => {
      const scratch = join(folder, source);
      mkdirSync(scratch);
      return factory({ platform: platformOf(config), scratch, run });
    };
    return work({
      debian: make("debian", aptClient),
      conda: make("conda", condaClient),
      npm: make("npm", npmClient),
      pip: make("pip", pipClient),
    });
  });
}
