import { constants } from "node:fs";
import { lstat, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { badInput } from "../../../shared/error.ts";
import { ifPresent, readText } from "../../../shared/system/files.ts";
import { writeUserFile } from "../../system/user-file.ts";
import { interpolate, namesIn, type Variables } from "./interpolate.ts";

const MARK = "# Written by airlab, for docker compose. Remove this line to keep your own changes.";
const MAX_BYTES = 256 * 1024;

export const envFileOf = (composeFile: string): string => join(dirname(composeFile), ".env");

export function formatEnvFile(variables: Variables): string {
  const quote = (value: string) => `"${value.replace(/["\\$]/g, "\\$&").replace(/\n/g, "\\n")}"`;
  return [MARK, ...Object.entries(variables).map(([name, value]) => `${name}=${quote(value)}`), ""].join("\n");
}

/** A .env may be a folder, as a Python environment's often is. */
async function textOf(file: string): Promise<string | undefined> {
  const info = await ifPresent(stat(file));
  if (!info?.isFile()) return info && "";
  if (info.size > MAX_BYTES) throw badInput(`${file} is larger than 256 kB.`, "Check that it is the right file.");
  return readText(file);
}

/** The variables of these names in a .env, as Compose reads them. */
export async function readEnvFile(file: string, names: string[], shell: Variables): Promise<Variables> {
  const text = (await textOf(file)) ?? "";
  const typed = parseEnv(text) as Variables;
  const values = new Map<string, string>();
  const lookUp = (wanted: string[]): Variables =>
    Object.fromEntries(wanted.filter((name) => Object.hasOwn(typed, name)).map((name) => [name, expand(name)]));
  function expand(name: string): string {
    const known = values.get(name);
    if (known !== undefined) return known;
    // One that leads back to itself is empty there.
    values.set(name, "");
    const raw = typed[name] ?? "";
    const escaped = raw.replaceAll("\\$", "$$$$");
    const value = text.includes(`'${raw}'`) ? raw : interpolate(escaped, { ...lookUp(namesIn(escaped)), ...shell });
    if (value.length > MAX_BYTES) throw badInput(`In ${file}, ${name} is longer than 256 kB.`, "Shorten it.");
    values.set(name, value);
    return value;
  }
  return lookUp(names);
}

/** Writes .env beside a compose.yaml, unless the user has one of their own. Says whether it did. */
export async function writeEnvFile(composeFile: string, variables: Variables): Promise<boolean> {
  const file = envFileOf(composeFile);
  const [old, text] = [await textOf(file), formatEnvFile(variables)];
  if (old !== undefined && !old.startsWith(MARK)) return false;
  if (old === text) return true;
  // In place, since a new file would not be read-only in a lab that is up.
  const flag = constants.O_WRONLY | constants.O_TRUNC | constants.O_NOFOLLOW;
  if ((await ifPresent(lstat(file)))?.isFile()) await writeFile(file, text, { flag, flush: true });
  else await writeUserFile(file, text);
  return true;
}
