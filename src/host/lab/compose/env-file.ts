import { dirname, join } from "node:path";
import { ifPresent, readText, writeAtomically } from "../../../shared/system/files.ts";
import type { Variables } from "./interpolate.ts";

const MARK = "# Written by airlab, for docker compose. Remove this line to keep your own changes.";

export function formatEnvFile(variables: Variables): string {
  const quote = (value: string) => `"${value.replace(/["\\$]/g, "\\$&").replace(/\n/g, "\\n")}"`;
  return [MARK, ...Object.entries(variables).map(([name, value]) => `${name}=${quote(value)}`), ""].join("\n");
}

/** Writes .env beside a compose.yaml, unless the user has one of their own. Says whether it did. */
export async function writeEnvFile(composeFile: string, variables: Variables): Promise<boolean> {
  const file = join(dirname(composeFile), ".env");
  const old = await ifPresent(readText(file));
  if (old !== undefined && !old.startsWith(MARK)) return false;
  await writeAtomically(file, formatEnvFile(variables));
  return true;
}
