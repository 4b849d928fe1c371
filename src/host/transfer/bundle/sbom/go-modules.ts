import type { Package } from "../../../provision/packages/client.ts";
import type { GoBuild, GoModule } from "./go-build-info.ts";
import { declared, fromTexts, type Licence, unstated } from "./licence.ts";

export interface GoProgram {
  /** Its path in an image, from the root, or else in the bundle's manifest. */
  place: string;
  build: GoBuild;
  /** The conda package that it came in, with that package's licence files by their paths. */
  owner?: { pkg: Package; texts: Map<string, string> };
}

export interface LinkedModule extends GoModule {
  licence: Licence;
  programs: string[];
}

/** Scanners know Go's standard library by this name. */
export const STDLIB = "stdlib";

/** Each version of a module once, with the programs that it is linked into. */
export function linkedModules(programs: GoProgram[]): LinkedModule[] {
  const found = new Map<string, LinkedModule>();
  for (const program of programs) {
    for (const module of modulesOf(program)) {
      const key = `${module.path} ${module.version ?? program.place}`;
      const known = found.get(key);
      const licence = known?.licence.source ? known.licence : module.licence;
      found.set(key, { ...module, licence, programs: [...(known?.programs ?? []), program.place] });
    }
  }
  return [...found].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, module]) => module);
}

function modulesOf({ build: { go, main, modules }, owner }: GoProgram): (GoModule & { licence: Licence })[] {
  const silent = "Go's build information holds no licences";
  const none = unstated(owner ? `${silent}, and ${owner.pkg.file} has no licence file under its path.` : `${silent}.`);
  const imported = ({ path, replaces }: GoModule) => replaces ?? path;
  // One module's folder can lie in another's, and the longer path is the one that a file belongs to.
  const longestFirst = modules.map(imported).sort((a, b) => b.length - a.length);
  const files = [...(owner?.texts ?? [])]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([path, text]) => ({
      of: longestFirst.find((module) => path.includes(`/${module}/`)),
      place: `${path} in ${owner?.pkg.file}`,
      text,
    }));
  const licenceOf = (module: GoModule) => {
    const texts = files.filter(({ of }) => of === imported(module));
    return texts.length > 0 ? fromTexts(texts) : none;
  };
  // conda-forge builds from a release's tarball, so the program itself does not know its version.
  const own = owner
    ? { version: `v${owner.pkg.version}`, licence: declared(owner.pkg.license, `the metadata of ${owner.pkg.file}`) }
    : { licence: none };
  return [
    { path: STDLIB, version: go, licence: none },
    ...(main ? [{ ...main, ...own }] : []),
    ...modules.map((module) => ({ ...module, licence: licenceOf(module) })),
  ];
}
