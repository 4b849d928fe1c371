import type { CheckResult } from "../check/result.ts";
import type { TaskSnapshot } from "../task/snapshot.ts";

/** The task as a model may have it. Its `task` still names the hidden files. */
export function withoutFiles(snapshot: TaskSnapshot, hidden: string[]): TaskSnapshot {
  return { ...snapshot, files: new Map([...snapshot.files].filter(([path]) => !hidden.includes(path))) };
}

/** The result without any line of the hidden files. A message's later lines quote sources, so they go too. */
export function withoutQuotes(result: CheckResult, hidden: string[]): CheckResult {
  const diagnostics = result.diagnostics.flatMap((found) => {
    if (!hidden.includes(found.file ?? "")) return found;
    return found.severity === "error"
      ? { ...found, source: undefined, message: found.message.split("\n")[0] ?? "" }
      : [];
  });
  return { ...result, diagnostics };
}
