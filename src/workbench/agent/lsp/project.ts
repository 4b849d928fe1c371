import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { messageOf } from "../../../shared/error.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { loadTask } from "../../../shared/task/load.ts";
import type { Task } from "../../../shared/task/schema.ts";
import { casesOf } from "../../../shared/task/tests.ts";
import { installedLibraries, loadLibrary } from "../../judge/libraries.ts";
import { askLocalFusesoc } from "../../judge/local-cores.ts";
import type { OpenDocuments } from "./documents.ts";
import { looseSources } from "./loose-sources.ts";
import type { SlangSources } from "./slang-worker.ts";
import { type SourceFacts, WorkspaceFiles } from "./workspace-files.ts";

const MAX_TASKS = 200;
const MAX_MENTIONS = 500;

const stampOf = (paths: string[]): string =>
  paths.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs).join();

/** As its first test has them, and in the order in which the judge compiles them. */
function sourcesOfTask(task: Task): SlangSources {
  const { top, defines, parameters } = casesOf(task)[0]?.keys ?? task;
  const libraries = task.libraries.map((name) => loadLibrary(name));
  const at = (path: string): string => resolve(task.folder, path);
  const listed = [...task.design, ...task.testbench, ...task.assertions].filter(
    (name) => !task.onDemand.includes(name),
  );
  return {
    top,
    files: [...new Set([...libraries.flatMap(({ files }) => files), ...[...listed, ...task.onDemand].map(at)])],
    include: [task.folder, ...task.include.map(at), ...libraries.flatMap(({ include }) => include)],
    defines: [...libraries.flatMap((library) => library.defines), ...defines],
    // The judge puts quotes round a bare word, where slang would look for a parameter of that name.
    parameters: Object.entries(parameters).flatMap(([name, value]) =>
      /^[-\d'"]/.test(value) ? `${name}=${value}` : [],
    ),
  };
}

/** Tells what a file is compiled with: the list of a task that has it, or else what its own text needs. */
export class SourceProject {
  readonly #files: WorkspaceFiles;
  readonly #tasks = new Map<string, { read: string[]; stamp: string; sources?: SlangSources }>();

  constructor(
    root: string,
    private readonly documents: OpenDocuments,
    private readonly warn: (message: string) => void,
  ) {
    this.#files = new WorkspaceFiles(root);
  }

  /** With `word`, and no task, also every file that has that word. */
  async sourcesFor(file: string, word?: string): Promise<SlangSources> {
    const { sources: all, tasks } = await this.#files.list(file);
    const factsOf = this.#reader();
    const above = tasks.filter((task) => isInside(dirname(task), file)).sort((a, b) => b.length - a.length);
    for (const task of [...new Set([...above, ...tasks])].slice(0, MAX_TASKS)) {
      const sources = await this.#load(task, above.includes(task));
      if (sources && has(sources, file, factsOf)) return sources;
    }
    const mentions = word ? all.filter((each) => factsOf(each).code.includes(word)).slice(0, MAX_MENTIONS) : [];
    return looseSources([file, ...mentions], all, installedLibraries(), factsOf);
  }

  /** The sources whose code has this text, in any letter case. */
  async mentioning(text: string): Promise<string[]> {
    const factsOf = this.#reader();
    const { sources } = await this.#files.list();
    return sources
      .filter((file) => factsOf(file).code.toLowerCase().includes(text.toLowerCase()))
      .slice(0, MAX_MENTIONS);
  }

  /** For one question, during which each file is looked at once. */
  #reader(): (file: string) => SourceFacts {
    const { overlays } = this.documents;
    const known = new Map<string, SourceFacts>();
    return (file) =>
      known.get(file) ?? (known.set(file, this.#files.factsOf(file, overlays[file])).get(file) as SourceFacts);
  }

  /** Again only if it, a list in it or a folder of its sources has changed. */
  async #load(file: string, isTold: boolean): Promise<SlangSources | undefined> {
    const known = this.#tasks.get(file);
    if (known && known.stamp === stampOf(known.read)) return known.sources;
    const paths = new Set([file, dirname(file)]);
    const trail = {
      named: ({ path, by }: { path: string; by: string[] }) => [dirname(path), ...by].map((each) => paths.add(each)),
      read: (path: string) => paths.add(path),
    };
    const sources = await loadTask(file, trail, askLocalFusesoc)
      .then(sourcesOfTask)
      .catch((error) => void (isTold && this.warn(`${file} is left out: ${messageOf(error)}`)));
    this.#tasks.set(file, { read: [...paths], stamp: stampOf([...paths]), sources });
    return sources;
  }
}

/** It is listed, or a listed file includes it. */
function has({ files, include }: SlangSources, wanted: string, factsOf: (file: string) => SourceFacts): boolean {
  const all = new Set(files);
  for (const file of all) {
    if (all.has(wanted)) return true;
    for (const typed of factsOf(file).includes) {
      const header = [dirname(file), ...include]
        .map((folder) => resolve(folder, typed))
        .find((path) => stampOf([path]));
      if (header) all.add(header);
    }
  }
  return all.has(wanted);
}
