import { posix } from "node:path";
import { hashOf } from "../../../shared/system/hash.ts";
import { shellQuote } from "../../../shared/text/shell-quote.ts";
import type { Home } from "../../home.ts";
import type { ContextFile } from "../../system/tar-stream.ts";
import type { LabConfig } from "../lab-file/lab-schema.ts";
import { checkedPath } from "../packages/store.ts";
import type { LockedSupplies } from "./locked.ts";
import { SUKIMASIM_HOME, type Supply, suppliesOf, titleOf } from "./supplies.ts";

/** The Dockerfile's arguments. With none, the workbench skips the stages for supplies. */
export function supplyArguments(config: LabConfig): Record<string, string> {
  if (suppliesOf(config).length === 0) return {};
  return { WORKBENCH_BASE: "workbench-supplied", ...(config.sukimasim && { SUKIMASIM_HOME }) };
}

/** The Dockerfile with a stage and a layer for each library. Only one that has a build can use those before it. */
export function withLibraryStages(dockerfile: string, config: LabConfig): string {
  const libraries = suppliesOf(config).filter(({ kind }) => kind === "library");
  const copy = (index: number): string => `COPY --from=library-${index}-files /opt/libraries /opt/libraries\n`;
  const stageOf = (body: string, library: Supply, index: number): string => {
    const earlier = library.build ? libraries.slice(0, index).map((_, at) => copy(at)) : [];
    const own = body.replace("supplied/library /build/supplied", `${folderOf(library, index)} /build/supplied/library`);
    return `FROM tool-files AS library-${index}-files\n${earlier.join("")}${own}`;
  };
  return dockerfile
    .replace(/^FROM tool-files AS library-files\r?\n((?:.+\r?\n)+)/m, (_, body) =>
      libraries.map((library, index) => stageOf(body, library, index)).join(""),
    )
    .replace(/^COPY --from=library-files .*\r?\n/m, () => libraries.map((_, index) => copy(index)).join(""));
}

/** They are installed in lab.yaml's order, so that a build can use the tools above it. */
const folderOf = ({ kind, name }: Supply, index: number): string =>
  `supplied/${kind}/${String(index).padStart(2, "0")}-${name}`;

/** supplied/KIND/NN-NAME/ in the build context: the locked archive, and what images/builder/user-tools.sh needs. */
export function supplyFiles(home: Home, config: LabConfig, locked: LockedSupplies = {}): ContextFile[] {
  const supplies = suppliesOf(config);
  const inline = (path: string, text: string) => ({ path, hash: hashOf(text), content: async () => Buffer.from(text) });
  return (["sukimasim", "tool", "library"] as const).flatMap((kind) => [
    { path: `supplied/${kind}`, hash: "" },
    ...supplies
      .filter((supply) => supply.kind === kind)
      .flatMap((supply, index) => {
        const folder = folderOf(supply, index);
        const hash = locked[supply.id]?.hash ?? "";
        const file = `The archive of ${titleOf(supply)}`;
        return [
          { path: `${folder}/archive`, hash, content: () => checkedPath(home, { hash, file }) },
          inline(`${folder}/recipe`, recipeOf(supply)),
          ...(kind === "library" ? [inline(`${folder}/library.json`, `${JSON.stringify(manifestOf(supply))}\n`)] : []),
        ];
      }),
  ]);
}

/** /opt/libraries/NAME.json, which the judge reads. */
export function manifestOf({ name, prefix, files = [], include = [], defines = [], dpi = [] }: Supply) {
  const absolute = (paths: string[]) => paths.map((path) => posix.join(prefix, path));
  return { format: 1, name, files: absolute(files), include: absolute(include), defines, dpi: absolute(dpi) };
}

/** Bash variables. Neither the smoke command nor the place of the source is among them, so neither causes a build. */
function recipeOf(supply: Supply): string {
  const { kind, name, prefix, build = "", exclude, commands = [], files = [], include = [], dpi = [] } = supply;
  const variables = {
    kind,
    name,
    title: titleOf(supply),
    PREFIX: prefix,
    build,
    // A library that is one plain file keeps the name by which lab.yaml lists it.
    lone_file: kind === "library" ? (files[0] ?? dpi[0] ?? "") : `bin/${name}`,
    exclude,
    commands,
    files: [...files, ...dpi],
    folders: include,
    variables: Object.entries(supply.env ?? {}).map(
      ([key, value]) => `${key}=${value.replace(/\$(PREFIX\b|\{PREFIX\})/g, prefix)}`,
    ),
  };
  const format = (value: string | string[]) =>
    typeof value === "string" ? shellQuote(value) : `(${value.map(shellQuote).join(" ")})`;
  return Object.entries(variables)
    .map(([key, value]) => `${key}=${format(value)}\n`)
    .join("");
}
