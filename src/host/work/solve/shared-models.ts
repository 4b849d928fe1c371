import { resolve } from "node:path";
import type { Container } from "dockerode";
import type { Job } from "../../job.ts";
import { findLabs, labAround } from "../../lab/projects.ts";
import { relayFolderOf } from "../../lab/relay/folders.ts";
import type { Site } from "../../lab/site.ts";
import { isCurrent } from "../../lab/standing.ts";
import { withThrowawayLab } from "../../lab/throwaway.ts";
import { realPathOf } from "../../system/real-path.ts";
import { modelSite } from "../serve/serve.ts";
import { reportBlocked } from "./blocked.ts";
import type { SolveOptions } from "./options.ts";

const usesOwnOllama = (site: Site, { endpoint, models }: SolveOptions): boolean =>
  !endpoint && !models && !site.lab.config.server;

/** Lends `work` options under which every attempt uses one sealed lab's Ollama, so that weights are loaded once. */
export function withSharedModels<T>(
  job: Job,
  site: Site,
  options: SolveOptions,
  work: (options: SolveOptions) => Promise<T>,
): Promise<T> {
  if (!usesOwnOllama(site, options)) return work(options);
  return withThrowawayLab(job, modelSite(site), { purpose: "serve", models: job.home.models }, async (lab) => {
    try {
      return await work({ ...options, models: () => lab.containers.ollama });
    } finally {
      await reportBlocked(job, lab.boxes.sentinel);
    }
  });
}

/**
 * The same for `solve`. A lab that is up has the model loaded already. It gets the prompts only if its workspace holds
 * every task, since it can then read them anyway.
 */
export async function withModelsFor<T>(
  job: Job,
  site: Site,
  paths: string[],
  options: SolveOptions,
  work: (options: SolveOptions) => Promise<T>,
): Promise<T> {
  const running = usesOwnOllama(site, options) ? await ollamaAround(job, site, paths) : undefined;
  if (running) return work({ ...options, models: () => running });
  return paths.length * options.bestOf > 1 ? withSharedModels(job, site, options, work) : work(options);
}

async function ollamaAround(job: Job, site: Site, paths: string[]): Promise<Container | undefined> {
  const labs = (await findLabs(job, site.engine)).filter(({ isWhole, listed }) => isWhole && !relayFolderOf(listed));
  const [lab, ...others] = new Set(paths.map((path) => labAround(labs, realPathOf(resolve(path)))));
  return lab && others.length === 0 && (await isCurrent(lab, site)) ? lab.containers.ollama : undefined;
}
