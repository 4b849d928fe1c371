import { readFileSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import * as z from "zod";
import { badInput } from "../error.ts";
import { IMAGE } from "../policy/image.ts";
import { isInside } from "../system/inside.ts";
import { printable } from "../text/printable.ts";
import { addOptions } from "./file-list.ts";
import { filesAt, filesUnder, isFile, typedPath } from "./paths.ts";
import { pathInTask, type Sources, type TaskReading } from "./sources.ts";

/** FILE.core or FILE.core:TARGET. */
export const CORE = /^(.*\.core)(?::([\w.-]+))?$/i;
const MAX_CORE_BYTES = 2 ** 20;

/** FuseSoC needs no file but the cores. */
export interface CoreQuestion {
  file: string;
  target: string;
  /** The text of each core that it may depend on, and its own, by absolute path. */
  cores: Record<string, string>;
}

const value = z.union([z.string(), z.number(), z.boolean()]);
export const coreAnswer = z.union([
  z.object({ error: z.string(), remedy: z.string() }),
  z.object({
    files: z.array(z.object({ path: z.string(), type: z.string(), includeFolder: z.string().nullable() })),
    parameters: z.array(z.object({ name: z.string().regex(/^[\w$]+$/), kind: z.string(), type: z.string(), value })),
    /** The target's own, for Icarus or Verilator. */
    options: z.array(z.string()),
  }),
]);
export type CoreAnswer = z.output<typeof coreAnswer>;

/** In a workbench, this answers the question on its standard input. */
export const ASK_FUSESOC = ["python3", "-I", `${IMAGE.share}/read_core.py`];

/** FuseSoC runs in a lab, and never on the host: a lab may have written the core. */
export type CoreReader = (question: CoreQuestion) => Promise<CoreAnswer>;

/** Adds what FuseSoC says that a core's target has. `roots` are searched for the cores that it depends on. */
export async function addCore(
  found: Sources,
  entry: string,
  roots: string[],
  reading: TaskReading,
  ask?: CoreReader,
): Promise<void> {
  const { folder, trail, where, by } = reading;
  const [, typed = "", target = "default"] = CORE.exec(entry) ?? [];
  const { base, path } = pathInTask(reading, typed);
  const [file = ""] = filesAt(base, path, where);
  if (!ask)
    throw badInput(
      printable(`${where} names the core ${typed}, and only the lab can read one.`),
      "Use `airlab check`.",
    );

  trail?.named({ path: file, by });
  const cores: Record<string, string> = {};
  for (const root of new Set([dirname(file), folder, ...roots])) {
    trail?.named({ path: root, by, isFolder: true });
    const all = filesUnder(root);
    const ignored = all.flatMap((each) => (basename(each) === "FUSESOC_IGNORE" ? dirname(each) : []));
    const isWanted = (each: string): boolean =>
      each.endsWith(".core") && !ignored.some((place) => isInside(place, each));
    for (const core of all.filter((each) => each === file || isWanted(each))) {
      const bytes = readFileSync(core);
      if (bytes.length > MAX_CORE_BYTES) continue;
      trail?.named({ path: core, by: [root] });
      cores[core] = new TextDecoder().decode(bytes);
    }
  }
  const answer = await ask({ file, target, cores });
  if ("error" in answer)
    throw badInput(printable(`FuseSoC cannot read ${typed}: ${answer.error}`), printable(answer.remedy));

  // Any of the cores could have named a file.
  const namers = [...by, ...Object.keys(cores)];
  const skipped: string[] = [];
  for (const { path, type, includeFolder } of answer.files) {
    if (!isFile(path)) throw badInput(printable(`${typed} names ${path}, which is not a file.`), "Correct the core.");
    const isSource = /^((system)?verilog|c|cpp|vhdl)Source|^vlt$/i.test(type);
    if (!isSource && type !== "user") skipped.push(relative(folder, path));
    else trail?.named({ path, by: namers });
    if (includeFolder) {
      trail?.named({ path: includeFolder, by: namers, isFolder: true });
      found.include.push(includeFolder);
    } else if (isSource) found.files.push(path);
    else if (type === "user") found.data.push(path);
  }
  for (const { name, kind, type, value } of answer.parameters) {
    const text =
      type === "file"
        ? relative(folder, typedPath(dirname(file), `${value}`))
        : `${typeof value === "boolean" ? Number(value) : value}`;
    const literal = /^(str|file)$/.test(type) ? JSON.stringify(text) : text;
    if (type === "file") trail?.named({ path: folder, by: namers, isFolder: true });
    if (kind === "vlogparam") found.parameters[name] = literal;
    else if (kind === "vlogdefine" && value !== false) found.defines.push(`${name}=${literal}`);
    else if (kind === "plusarg" && value !== false) found.plusargs.push(`+${name}=${text}`);
  }
  addOptions(reading, file, answer.options, found);
  if (skipped.length > 0) found.notes.push({ file: relative(folder, file), skipped });
}
