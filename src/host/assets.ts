import { join } from "node:path";
import { fileURLToPath } from "node:url";

// This file lies two folders below the package's root, and the programs compiled from it lie one below.
const root = fileURLToPath(new URL(import.meta.url.endsWith(".ts") ? "../.." : "..", import.meta.url));

/** The path of a file that ships with airlab. */
export function asset(...parts: string[]): string {
  return join(root, ...parts);
}
