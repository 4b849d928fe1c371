import { join } from "node:path";
import { fileURLToPath } from "node:url";

// This file and the bundle made from it both lie one folder below the package's root.
const root = fileURLToPath(new URL("..", import.meta.url));

/** The path of a file that ships with airlab. */
export function asset(...parts: string[]): string {
  return join(root, ...parts);
}
