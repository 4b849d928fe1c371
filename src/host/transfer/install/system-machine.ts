import { homeAt, sharedRoot } from "../../home.ts";
import type { Job } from "../../job.ts";
import { stopPrivate } from "../../lab/engine/private-engine.ts";
import { prepareStore } from "../../lab/variables.ts";
import type { Machine } from "./machine.ts";
import { shareImages } from "./shared-images.ts";
import { checkSystem, markSystem } from "./system.ts";
import { privateMachine, thisMachine } from "./this-machine.ts";

/** The job of the engine that holds a system install's images. It runs no container. */
const keeperOf = (job: Job): Job => ({ ...job, home: homeAt(sharedRoot(job.home)) });

async function changingImages<T>(job: Job, change: (keeper: Job) => Promise<T>): Promise<T> {
  const keeper = keeperOf(job);
  try {
    return await change(keeper);
  } finally {
    await stopPrivate(keeper);
    await shareImages(keeper.home.root);
  }
}

const systemMachine: Machine = {
  async inspect(job, manifest) {
    const { checks } = await thisMachine.inspect(job, manifest);
    return { checks: [...checks, ...(await checkSystem(job, manifest))], imagesInHome: true };
  },

  async loadImages(job, version, open) {
    await markSystem(sharedRoot(job.home));
    await prepareStore(job.home.models);
    await changingImages(job, (keeper) => privateMachine.loadImages(keeper, version, open));
  },

  readLayer: (job, holder, hash) => privateMachine.readLayer(keeperOf(job), holder, hash),

  dropImages: (job, keep) => changingImages(job, (keeper) => privateMachine.dropImages(keeper, keep)),

  // In the administrator's own home, and so in the way that every user will run it.
  audit: (job, version) => thisMachine.audit(job, version).finally(() => stopPrivate(job)),
};

export const machineFor = ({ home }: Job): Machine => (home.system ? systemMachine : thisMachine);
