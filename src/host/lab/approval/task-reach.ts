import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import * as z from "zod";
import { badInput } from "../../../shared/error.ts";
import { ifPresent, readText, writeAtomically } from "../../../shared/system/files.ts";
import { hashOf, splitHash } from "../../../shared/system/hash.ts";
import { isInside } from "../../../shared/system/inside.ts";
import type { Naming } from "../../../shared/task/naming.ts";
import { printable } from "../../../shared/text/printable.ts";
import { shellWord } from "../../../shared/text/shell-quote.ts";
import type { Home } from "../../home.ts";
import { realPathOf } from "../../system/real-path.ts";
import { parseStored } from "../../text/stored-json.ts";
import { Exposure } from "./exposure.ts";
import { listOf } from "./granted.ts";

const reachSchema = z.object({
  format: z.literal(1),
  workspace: z.string(),
  /** Files, and folders whose own files count, but not their subfolders. $NAME is a variable. */
  approved: z.array(z.string()),
  /** The files for which a task was last refused. */
  waiting: z.array(z.string()),
  /** That task, so that it can be read again. */
  asked: z.object({ paths: z.array(z.string()), top: z.string().optional() }),
});

/** What the tasks in one workspace may bring in from outside it. */
export type TaskReach = z.output<typeof reachSchema>;

const folderOf = (home: Home): string => join(home.approved, "tasks");
const fileOf = (home: Home, workspace: string): string =>
  join(folderOf(home), `${splitHash(hashOf(workspace)).hex}.json`);
const writeReach = (home: Home, reach: TaskReach): Promise<void> =>
  writeAtomically(fileOf(home, reach.workspace), JSON.stringify(reach, null, 2), 0o600);

async function readReach(file: string): Promise<TaskReach | undefined> {
  const text = await ifPresent(readText(file));
  return text === undefined ? undefined : parseStored(text, reachSchema, file, "Delete it, and run this again.");
}

/** Refuses a task through which a lab could have a file from outside its workspace brought in. */
export async function requireWithinReach(
  home: Home,
  asked: TaskReach["asked"],
  namings: Naming[],
  places: Map<string, string>,
): Promise<void> {
  for (const [workspace, files] of filesOutside(namings, places, new Exposure(home))) {
    const { approved = [] } = (await readReach(fileOf(home, workspace))) ?? {};
    const waiting = [...files].filter((file) => !approved.includes(file) && !approved.includes(dirname(file)));
    if (waiting.length === 0) continue;
    await writeReach(home, { format: 1, workspace, approved, waiting, asked });
    const flag = isInside(workspace, realPathOf(process.cwd())) ? "" : ` --workspace ${shellWord(workspace)}`;
    throw badInput(
      `A lab can write ${printable(workspace)}, and through it the task brings in files from elsewhere${waiting.some((each) => each.startsWith("$")) ? ", or your variables" : ""}:\n${listOf(waiting)}`,
      `If the task should have them, run \`airlab approve${flag}\`. If not, take out the path or link that leads there.`,
    );
  }
}

/** For each workspace, the files outside it that were reached by a name or a link inside it, and the caller's variables. */
function filesOutside(all: Naming[], places: Map<string, string>, exposure: Exposure): Map<string, Set<string>> {
  const namings = all.filter(({ isVariable }) => !isVariable);
  const realOf = (path: string) => places.get(path) ?? realPathOf(path);
  // Whoever could name a folder has chosen what is found in it.
  const choosers = new Map<string, string[]>();
  const namersOf = ({ by }: Naming) => by.flatMap((namer) => [...exposure.of(namer), ...(choosers.get(namer) ?? [])]);
  for (const naming of namings.filter(({ isFolder }) => isFolder))
    choosers.set(naming.path, [...new Set([...(choosers.get(naming.path) ?? []), ...namersOf(naming)])]);

  // What the user named where no lab could, a source in a workspace may name too.
  const chosen = namings.filter((naming) => namersOf(naming).length + exposure.of(naming.path).length === 0);
  const isChosen = new Set(chosen.map(({ path }) => realOf(path)));

  const outside = new Map<string, Set<string>>();
  const note = (workspace: string, what: string) =>
    outside.set(workspace, (outside.get(workspace) ?? new Set()).add(what));
  for (const variable of all.filter(({ isVariable }) => isVariable))
    for (const workspace of namersOf(variable)) note(workspace, variable.path);
  for (const naming of namings.filter(({ isFolder }) => !isFolder)) {
    const real = realOf(naming.path);
    const namers = isChosen.has(real) || isChosen.has(dirname(real)) ? [] : namersOf(naming);
    for (const workspace of [...exposure.of(naming.path), ...namers].filter((folder) => !isInside(folder, real)))
      note(workspace, real);
  }
  return outside;
}

/** The workspaces at, around or below a folder for which a task was refused. */
export async function waitingReaches(home: Home, folder: string): Promise<TaskReach[]> {
  const names = (await ifPresent(readdir(folderOf(home)))) ?? [];
  const all = await Promise.all(
    names.filter((name) => name.endsWith(".json")).map((name) => readReach(join(folderOf(home), name))),
  );
  const here = realPathOf(folder);
  return all
    .filter((reach) => reach !== undefined)
    .filter(({ workspace, waiting }) => waiting.length > 0 && (isInside(workspace, here) || isInside(here, workspace)));
}

/** A file is allowed with its folder, unless that is one where other things lie: the user's home, or one above the workspace. */
function placesOf({ workspace, waiting }: TaskReach): Map<string, string[]> {
  const places = new Map<string, string[]>();
  for (const file of waiting) {
    const isWide =
      file.startsWith("$") || [workspace, realPathOf(homedir())].some((inner) => isInside(dirname(file), inner));
    const place = isWide ? file : dirname(file);
    places
      .set(place, places.get(place) ?? [])
      .get(place)
      ?.push(file);
  }
  return places;
}

export function describeReach(reach: TaskReach): string[] {
  return [...placesOf(reach)].map(([place, [first, ...others]]) => {
    const what =
      first === place
        ? place
        : `the files in ${place}, such as ${first}${others.length > 0 ? ` and ${others.length} more` : ""}`;
    return `Tasks in ${reach.workspace} can bring in ${what}.`;
  });
}

export function withdrawReach(home: Home, reach: TaskReach): Promise<void> {
  return writeReach(home, { ...reach, waiting: [] });
}

export function approveReach(home: Home, reach: TaskReach): Promise<void> {
  return writeReach(home, { ...reach, approved: [...reach.approved, ...placesOf(reach).keys()], waiting: [] });
}
