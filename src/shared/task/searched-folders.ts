import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { kindOfFile } from "./kinds.ts";
import { type Outline, outlineOf } from "./outline.ts";
import { entriesOf, isFile, typedPath } from "./paths.ts";
import type { Sources, TaskReading } from "./sources.ts";

const USUAL_ENDINGS = [".v", ".sv"];

/**
 * Does what -y does: for each module that is named and not declared, adds the file of that name. It goes to the key
 * whose list named the folder. Returns the files, of which the judge drops any that turns out not to be in use.
 */
export function addFromSearchedFolders(roles: Sources[], include: string[], { folder, trail }: TaskReading): string[] {
  const typed = roles.flatMap(({ endings }) => endings);
  const offered = new Map<string, { file: string; role: Sources }>();
  for (const role of roles) {
    for (const files of role.searched.map(entriesOf)) {
      for (const ending of typed.length > 0 ? typed : USUAL_ENDINGS) {
        for (const file of files.filter((each) => each.endsWith(ending) && isFile(each)))
          if (!offered.has(basename(file, ending))) offered.set(basename(file, ending), { file, role });
      }
    }
  }
  if (offered.size === 0) return [];

  const read = new Set<string>();
  const [declared, wanted] = [new Set<string>(), new Set<string>()];
  const scan = (file: string): Outline | undefined => {
    if (read.size === read.add(file).size) return undefined;
    const outline = outlineOf(readFileSync(file, "utf8"));
    for (const { name } of outline.declares) declared.add(name);
    for (const name of outline.uses) wanted.add(name);
    for (const name of outline.includes) {
      const header = [dirname(file), folder, ...include].map((base) => typedPath(base, name)).find(isFile);
      if (header) scan(header);
    }
    return outline;
  };
  for (const file of roles.flatMap(({ files }) => files)) if (kindOfFile(file) === "verilog") scan(file);

  const added: string[] = [];
  for (const name of wanted) {
    const { file, role } = (!declared.has(name) && offered.get(name)) || {};
    const outline = file && scan(file);
    if (!file || !role || !outline) continue;
    trail?.named({ path: file, by: [dirname(file)] });
    if (outline.declares.some(({ kind }) => kind === "package")) role.files.unshift(file);
    else {
      role.files.push(file);
      added.push(file);
    }
  }
  return added;
}
