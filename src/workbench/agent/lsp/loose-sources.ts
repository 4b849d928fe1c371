import { basename, dirname, relative, resolve } from "node:path";
import { grouped } from "../../../shared/system/grouped.ts";
import { isFile } from "../../../shared/task/paths.ts";
import type { Library } from "../../judge/libraries.ts";
import type { SlangSources } from "./slang-worker.ts";
import type { SourceFacts } from "./workspace-files.ts";

const stepsBetween = (from: string, to: string): number =>
  relative(dirname(from), dirname(to)).split("/").filter(Boolean).length;

function nearest(from: string, files: string[] = []): string | undefined {
  return files.toSorted((a, b) => stepsBetween(from, a) - stepsBetween(from, b))[0];
}

/**
 * With no task to say what goes together: `wanted`, each after all that it needs. Where two files declare a name, the
 * nearer is taken.
 */
export function looseSources(
  wanted: string[],
  all: string[],
  libraries: Library[],
  factsOf: (file: string) => SourceFacts,
): SlangSources {
  const candidates = [...new Set([...all, ...wanted, ...libraries.flatMap(({ files }) => files)])];
  const byName = grouped(candidates, (file) => basename(file));
  const declared = grouped(
    candidates.flatMap((file) => factsOf(file).declares.map((name) => ({ name, file }))),
    ({ name }) => name,
  );
  const include = new Set(libraries.flatMap((library) => library.include));

  const includedBy = (file: string): { header: string; folder: string }[] =>
    factsOf(file).includes.flatMap((typed) => {
      const beside = [dirname(file), ...libraries.flatMap((library) => library.include)].find((folder) =>
        isFile(resolve(folder, typed)),
      );
      if (beside) return { header: resolve(beside, typed), folder: beside };
      const header = nearest(
        file,
        byName.get(basename(typed))?.filter((each) => each.endsWith(`/${typed}`)),
      );
      return header ? { header, folder: header.slice(0, -typed.length - 1) } : [];
    });
  // A header is read as part of a file that includes it.
  const hostOf = (file: string, seen: string[] = []): string => {
    const mentions = candidates.filter((each) =>
      factsOf(each).includes.some((typed) => basename(typed) === basename(file)),
    );
    const hosts = mentions.filter(
      (each) => !seen.includes(each) && includedBy(each).some(({ header }) => header === file),
    );
    const host = nearest(file, hosts);
    return host ? hostOf(host, [...seen, file]) : file;
  };

  const files: string[] = [];
  const have = new Set<string>();
  const visited = new Set<string>();
  const take = (file: string): void => {
    if (visited.has(file)) return;
    // A set's loop reaches what is added to it.
    const parts = new Set([file]);
    for (const part of parts) {
      visited.add(part);
      for (const name of factsOf(part).declares) have.add(name);
      if (libraries.some((library) => library.files.includes(part))) continue;
      for (const { header, folder } of includedBy(part)) {
        include.add(folder);
        parts.add(header);
      }
    }
    for (const name of [...parts].flatMap((part) => factsOf(part).uses)) {
      const source = have.has(name)
        ? undefined
        : nearest(
            file,
            declared.get(name)?.map((each) => each.file),
          );
      if (source) take(source);
    }
    files.push(file);
  };
  for (const file of wanted) if (!visited.has(file)) take(hostOf(file));
  return { files, include: [...include], defines: libraries.flatMap(({ defines }) => defines), parameters: [] };
}
