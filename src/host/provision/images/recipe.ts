import { posix } from "node:path";
import { hashOf } from "../../../shared/system/hash.ts";
import type { ContextFile } from "../../system/tar-stream.ts";
import { invalidDockerfile, type Stage } from "./stages.ts";

/** One COPY line of an image: a tree that the engine built, or files of the context at their final paths. */
export type LayerRecipe = { instruction: string } & (
  | { key: string; stage: Stage; source: string; target: string }
  | { files: ContextFile[] }
);

export interface ImageRecipe {
  layers: LayerRecipe[];
  config: { Env: string[]; Cmd?: string[]; WorkingDir?: string };
}

/**
 * Reads the stages that make up a target. They run nothing, so airlab can put the image together itself, and get
 * the same bytes from every engine.
 */
export function recipeOf(stage: Stage): ImageRecipe {
  const { layers, config } = stage.base ? recipeOf(stage.base) : ({ layers: [], config: { Env: [] } } as ImageRecipe);
  for (const line of stage.dockerfile.split("\n").slice(1)) {
    const [verb, ...words] = line.trim().split(/\s+/);
    if (!verb) continue;
    if (verb === "COPY" && words.length === (words[0]?.startsWith("--from=") ? 3 : 2))
      layers.push(layerOf(stage, words));
    else if (verb === "ENV" && words.every((word) => /^\w+=[^$"'\\]*$/.test(word))) {
      const names = words.map((word) => word.split("=")[0]);
      config.Env = [...config.Env.filter((old) => !names.includes(old.split("=")[0])), ...words];
    } else if (verb === "CMD" && words[0]?.startsWith("[")) config.Cmd = JSON.parse(words.join(" "));
    else if (verb === "WORKDIR") config.WorkingDir = words[0];
    else {
      const rule = "may hold only COPY of one source, plain ENV, CMD and WORKDIR; do other work in a *-files stage";
      throw invalidDockerfile(`${stage.name} is part of an image, and ${rule} (${line.slice(0, 60)})`);
    }
  }
  return { layers, config };
}

function layerOf({ parents, files }: Stage, words: string[]): LayerRecipe {
  const [source = "", target = ""] = words.slice(-2).map((path) => path.replace(/(?<=.)\/$/, ""));
  const stage = parents.find(({ tag }) => words[0] === `--from=${tag}`);
  if (stage) {
    const instruction = `COPY --from=${stage.name} ${source} ${target}`;
    return { instruction, key: hashOf(`${stage.key} ${instruction}`), stage, source, target };
  }
  const placed = files
    .filter(({ path }) => path === source || path.startsWith(`${source}/`))
    .map((file) => ({
      ...file,
      path: posix.join("/", target, file.path.slice(source.length)).replace(/^\/|\/$/g, ""),
    }));
  return { instruction: `COPY ${source} ${target}`, files: placed.filter(({ path }) => path !== "") };
}
