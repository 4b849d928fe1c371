import { join } from "node:path";
import { writeAtomically } from "../../shared/system/files.ts";
import type { Home } from "../home.ts";
import { ownComposeFile } from "./compose/compose-file.ts";
import type { Variables } from "./compose/interpolate.ts";
import { gpuOverride } from "./engine/gpu.ts";
import type { Site } from "./site.ts";

/** Compose has no optional device, so a lab for a GPU gets a second file. */
export async function gpuVariables(home: Home, { lab, engine }: Pick<Site, "lab" | "engine">): Promise<Variables> {
  const own = lab.config.device && (await ownComposeFile(lab));
  if (!own) return {};
  const override = join(home.etc, "compose.nvidia.yaml");
  await writeAtomically(override, gpuOverride(engine.kind));
  return { COMPOSE_FILE: `${own}:${override}` };
}
