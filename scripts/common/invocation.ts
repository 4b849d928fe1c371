import { realpathSync } from "node:fs";
import { relative } from "node:path";
import { which } from "zx/core";
import { shellWord } from "../../src/shared/text/shell-quote.ts";

/** What the user must type to run this same airlab: its name where that is on their PATH, else its path. */
export function invocation(): string {
  const self = realpathSync(process.env.AIRLAB_LAUNCHER ?? process.argv[1] ?? ".");
  const onPath = which.sync("airlab", { nothrow: true });
  if (onPath && !process.env.npm_lifecycle_event && realpathSync(onPath) === self) return "airlab";
  const near = relative(process.cwd(), self);
  return shellWord(near.startsWith("..") ? self : `./${near}`);
}
