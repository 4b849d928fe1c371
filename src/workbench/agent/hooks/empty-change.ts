import { changesOf, contentOf } from "./changes.ts";
import type { Hooks, Surroundings } from "./hooks.ts";

/** The model takes a change of nothing for a repair. OpenCode itself refuses only an edit of a string to itself. */
export function emptyChange({ folder }: Surroundings): Hooks {
  const before = new Map<string, (string | undefined)[]>();
  return {
    async "tool.execute.before"({ tool, callID }, { args }) {
      const contents = changesOf(folder, tool, args).map(({ file }) => contentOf(file));
      if (contents.length > 0) before.set(callID, contents);
    },
    async "tool.execute.after"({ tool, callID, args }, result) {
      const contents = before.get(callID);
      before.delete(callID);
      if (contents && changesOf(folder, tool, args).every(({ file }, at) => contentOf(file) === contents[at]))
        result.output = "This changed nothing: the file already had that content. Make a different change.";
    },
  };
}
