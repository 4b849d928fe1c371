import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { AirlabError, badInput } from "../../shared/error.ts";
import { entriesOf, isFile } from "../../shared/task/paths.ts";

const paths = z.array(z.string());
const manifest = z.object({
  format: z.literal(1),
  name: z.string(),
  files: paths,
  include: paths,
  defines: paths,
  dpi: paths,
});

/** A source library that lab.yaml installed. Its paths are absolute. */
export type Library = z.output<typeof manifest> & { folder: string };

const usualRoot = (): string => process.env.AIRLAB_LIBRARIES ?? "/opt/libraries";
const namesIn = (root: string): string[] =>
  entriesOf(root).flatMap((path) => (path.endsWith(".json") ? [basename(path, ".json")] : []));

export const installedLibraries = (): Library[] => namesIn(usualRoot()).map((name) => loadLibrary(name));

export function loadLibrary(name: string, root = usualRoot()): Library {
  const file = join(root, `${name}.json`);
  if (!isFile(file)) {
    const known = namesIn(root);
    const others = known.length > 0 ? ` It has: ${known.join(", ")}.` : "";
    throw badInput(`The lab has no library "${name}".${others}`, "Add it to lab.yaml, then run `airlab setup`.");
  }
  const parsed = manifest.safeParse(JSON.parse(readFileSync(file, "utf8")));
  if (!parsed.success) throw new AirlabError(`${file} is not a library of format 1.`, "Run `airlab build`.");
  return { ...parsed.data, folder: join(root, name) };
}
