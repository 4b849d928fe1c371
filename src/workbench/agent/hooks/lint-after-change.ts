import { formatDigest } from "../../../shared/check/report.ts";
import { isError } from "../../../shared/check/result.ts";
import { messageOf } from "../../../shared/error.ts";
import { changesOf } from "./changes.ts";
import type { Hooks, Surroundings } from "./hooks.ts";
import { mayEdit, tasksFor } from "./tasks.ts";

/** The model breaks the syntax, and learns of it several steps later. */
export function lintAfterChange({ folder, judge }: Surroundings): Hooks {
  return {
    async "tool.execute.after"({ tool, args }, result) {
      const taskFiles = new Set<string>();
      for (const { file } of changesOf(folder, tool, args)) {
        const owner = (await tasksFor(folder, file)).find(({ task }) => mayEdit(task, file));
        if (owner) taskFiles.add(owner.file);
      }
      for (const taskFile of taskFiles) {
        // The change has been made, so a judge that cannot run must not make the call fail.
        result.output += await judge(taskFile, "lint").then(
          (linted) =>
            linted.verdict === "pass"
              ? ""
              : `\n\nLint now finds errors:\n${formatDigest({ ...linted, diagnostics: linted.diagnostics.filter(isError) })}`,
          (error) => `\n\nLint could not run: ${messageOf(error)}`,
        );
      }
    },
  };
}
