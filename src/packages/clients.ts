import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Job } from "../job.ts";
import { withScratch } from "../system/scratch.ts";
import { aptClient } from "./apt.ts";
import type { Client, ClientFactory, Source } from "./client.ts";
import { condaClient } from "./conda.ts";
import { npmClient } from "./npm.ts";

export type Clients = Record<Source, Client>;

/** Lends `work` the host's clients. None of them runs until it is asked for something. */
export function withClients<T>(job: Job, work: (clients: Clients) => Promise<T>): Promise<T> {
  return withScratch(job.home, (scratch) => {
    const make = (source: Source, factory: ClientFactory): Client => {
      mkdirSync(join(scratch, source));
      return factory(job, join(scratch, source));
    };
    return work({ debian: make("debian", aptClient), conda: make("conda", condaClient), npm: make("npm", npmClient) });
  });
}
