import * as z from "zod";
import { AirlabError } from "../../../shared/error.ts";
import { lacksAvx2 } from "../../system/processor.ts";
import { PLATFORM_NAMES, type Platform, USUAL_PLATFORM } from "../packages/platform.ts";

const platform = { error: `Write ${PLATFORM_NAMES.join(" or ")}: the machine that will run the lab.` };
const image = { error: "Write the name of an image that has Debian's apt and micromamba, such as my-site/clients:1." };

/** lab.yaml's keys about machines. A default that is written out is the same as none, for the lock too. */
export const targetKeys = {
  platform: z
    .string(platform)
    .toLowerCase()
    .pipe(z.enum(PLATFORM_NAMES, platform))
    .transform((name) => (name === USUAL_PLATFORM ? undefined : name))
    .optional(),
  avx2: z
    .boolean({ error: "Write false if the lab's machine has no AVX2, else true." })
    .transform((has) => (has ? undefined : (false as const)))
    .optional(),
  clients: z
    .string(image)
    .regex(/^\w[\w./:@-]{0,300}$/, image)
    .optional(),
};

interface Target {
  platform?: Platform;
  avx2?: boolean;
}

export function platformOf(config: Target): Platform {
  return config.platform ?? USUAL_PLATFORM;
}

/** OpenCode's usual x86-64 binary dies of an illegal instruction without AVX2. Its baseline binary does not. */
export function needsAvx2(config: Target): boolean {
  return platformOf(config) === "linux-64" && config.avx2 !== false;
}

export const AVX2_REMEDY = "Set `avx2: false` in lab.yaml, and run `airlab setup` where the lab is built.";

export async function requireProcessor(config: Target, cpuinfo?: string): Promise<void> {
  if (needsAvx2(config) && (await lacksAvx2(cpuinfo))) {
    throw new AirlabError("This processor has no AVX2, which this lab's OpenCode needs.", AVX2_REMEDY);
  }
}
