import { AirlabError } from "../../../shared/error.ts";
import { readText } from "../../../shared/system/files.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import { asset } from "../../assets.ts";
import type { Home } from "../../home.ts";
import type { Lab } from "../lab-file/lab-file.ts";
import type { Lock } from "../lock/lock-file.ts";
import type { Platform } from "../packages/platform.ts";
import { supplyArguments, withLibraryStages } from "../supplies/context.ts";
import { withArguments } from "./arguments.ts";
import { buildContext } from "./context.ts";
import { IMAGE_NAMES, type ImageName } from "./names.ts";
import { planStages, type Stage } from "./stages.ts";

export interface BuildPlan {
  /** Stands for every input of the three images. */
  key: string;
  platform: Platform;
  stages: Map<string, Stage>;
  targets: Record<ImageName, Stage>;
}

/** What this lab builds into. It needs neither the store nor an engine. */
export async function planBuild(home: Home, lab: Lab, lock: Lock): Promise<BuildPlan> {
  const dockerfile = withArguments(
    withLibraryStages(await readText(asset("Dockerfile")), lab.config),
    supplyArguments(lab.config),
  );
  const stages = planStages(dockerfile, await buildContext(home, lab.config, lock));
  const targets = IMAGE_NAMES.map((name) => {
    const stage = stages.get(name);
    if (!stage) throw new AirlabError(`The Dockerfile has no target named ${name}.`, "Restore the Dockerfile.");
    return [name, stage] as const;
  });
  const key = hashOf(targets.map(([, stage]) => stage.key).join());
  return { key, platform: lock.platform, stages, targets: Object.fromEntries(targets) as BuildPlan["targets"] };
}
