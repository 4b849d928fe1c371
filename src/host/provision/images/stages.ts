import { AirlabError } from "../../../shared/error.ts";
import { hashOf, shortHash } from "../../../shared/system/hash.ts";
import type { ContextFile } from "../../system/tar-stream.ts";
import { repositoryOf } from "./names.ts";

/** One stage of the Dockerfile, as a build of its own. */
export interface Stage {
  name: string;
  /** Changes whenever the stage's instructions, files or parents do. */
  key: string;
  tag: string;
  /** Its instructions, with earlier stages named by their tags. */
  dockerfile: string;
  files: ContextFile[];
  /** The stage in its FROM line. */
  base?: Stage;
  /** That one, and those that it copies from. */
  parents: Stage[];
}

/**
 * Cuts a Dockerfile into stages that are built and cached one at a time. An engine's own cache would do, but it
 * needs the whole context, half a gigabyte, sent and hashed for every build.
 */
export function planStages(dockerfile: string, context: ContextFile[]): Map<string, Stage> {
  const stages = new Map<string, Stage>();
  const code = dockerfile
    .replace(/\r\n/g, "\n")
    .replace(/^\s*#.*\n/gm, "")
    .replace(/\\\n/g, "");
  for (const text of code.split(/^(?=FROM )/m).filter((part) => part.trim())) {
    const [, from = "", name] = /^FROM (\S+) AS (\S+)/.exec(text) ?? [];
    if (!name) throw invalidDockerfile("a stage does not start with FROM ... AS NAME");
    const parents = new Set<Stage>();
    const rewritten = text.trim().replace(/(?<=^FROM |--from=)\S+/g, (reference) => {
      if (reference === "scratch") return reference;
      const parent = stages.get(reference);
      if (!parent)
        throw invalidDockerfile(
          `${name} uses ${reference}, which is not an earlier stage, and no image is ever pulled`,
        );
      parents.add(parent);
      return parent.tag;
    });
    const sources = [...text.matchAll(/^(?:COPY|ADD) (?!--from)(.+) \S+$/gm)].flatMap(([, list = ""]) =>
      list.split(" "),
    );
    const files = [...new Set(sources.flatMap((source) => select(context, source)))];
    const key = hashOf(
      JSON.stringify([rewritten, files.map(({ path, hash, executable }) => [path, hash, !!executable])]),
    );
    const tag = `${repositoryOf("stage")}:${name}-${shortHash(key)}`;
    stages.set(name, {
      name,
      key,
      tag,
      dockerfile: `${rewritten}\n`,
      files,
      base: stages.get(from),
      parents: [...parents],
    });
  }
  return stages;
}

function select(context: ContextFile[], source: string): ContextFile[] {
  const place = source.replace(/\/(\*[^/]*)?$/, "");
  const files = context.filter(({ path }) => path === place || path.startsWith(`${place}/`));
  if (files.length === 0) throw invalidDockerfile(`it copies ${source}, which is not in the context`);
  return files;
}

export function invalidDockerfile(cause: string): AirlabError {
  return new AirlabError(
    `The Dockerfile cannot be built: ${cause}.`,
    "Restore the Dockerfile, and run `npm run build`.",
  );
}
