import { placeholdersIn } from "../../../shared/solve/placeholders.ts";
import { VERILOG } from "../../../shared/task/kinds.ts";
import { changesOf, contentOf } from "./changes.ts";
import type { Hooks, Surroundings } from "./hooks.ts";

/** The model writes "rest unchanged" in place of code. It is refused beforehand, while the code is still there. */
export function elidedCode({ folder }: Surroundings): Hooks {
  return {
    async "tool.execute.before"({ tool }, { args }) {
      for (const { file, added } of changesOf(folder, tool, args)) {
        const before = contentOf(file);
        if (before === undefined && !VERILOG.test(file)) continue;
        const line = placeholdersIn(added).find((found) => !before?.includes(found));
        if (line) throw new Error(`"${line}" stands in for code, so nothing was changed. Write the code out in full.`);
      }
    },
  };
}
