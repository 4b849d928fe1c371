import { basename, dirname } from "node:path";
import { kindOfFile } from "./kinds.ts";
import { type Outline, outlineOfFile } from "./outline.ts";
import { entriesOf, isFile, typedPath } from "./paths.ts";
import type { Sources, SourcesByKey, TaskReading } from "./sources.ts";

const USUAL_ENDINGS = [".v", ".sv"];

/**
 * Does what -y does: for each module that is named and not declared, adds the file of that name. It goes to the key
 * whose list named the folder. Returns the files, of which the judge drops any that turns out not to be in use.
 */
export function addFromSearchedFolders(
  keys: SourcesByKey,
  include: string[],
  { folder, trail }: TaskReading,
): string[] {
  const roles = [keys.design, keys.testbench, keys.assertions];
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

  const edit = keys.edit && new Set(keys.edit.files);
  const isEditable = (file: string, role: Sources): boolean => edit?.has(file) ?? role === keys.design;
  const [read, wanted] = [new Set<string>(), new Set<string>()];
  /** For each name, whether an editable file declares it. */
  const declared = new Map<string, boolean>();
  const scan = (file: string, editable: boolean): Outline | undefined => {
    if (read.size === read.add(file).size) return undefined;
    const outline = outlineOfFile(file);
    for (const { name } of outline.declares) declared.set(name, editable);
    for (const name of outline.uses) wanted.add(name);
    for (const name of outline.includes) {
      const header = [dirname(file), folder, ...include].map((base) => typedPath(base, name)).find(isFile);
      if (header) scan(header, editable);
    }
    return outline;
  };
  for (const role of roles)
    for (const file of role.files) if (kindOfFile(file) === "verilog") scan(file, isEditable(file, role));

  const added: string[] = [];
  for (const name of wanted) {
    const { file, role } = offered.get(name) ?? {};
    if (!file || !role) continue;
    // An editable file may not stand in for a protected one. With both, the compile fails.
    const isStandIn = declared.get(name) && !isEditable(file, role);
    const outline = declared.has(name) && !isStandIn ? undefined : scan(file, isEditable(file, role));
    if (!outline) continue;
    trail?.named({ path: file, by: [dirname(file)] });
    if (outline.declares.some(({ kind }) => kind === "package")) role.files.unshift(file);
    else for (const list of [role.files, added]) list.push(file);
  }
  return added;
}
