import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { hashOf } from "../../../shared/system/hash.ts";
import { changesOf, contentOf, realPath } from "./changes.ts";
import { type Hooks, type Surroundings, textIn } from "./hooks.ts";
import { taskAround } from "./tasks.ts";

/** The model changes a file without knowing what is in it. OpenCode 1.19.5 checks neither case. */
export function unreadFiles({ folder }: Surroundings): Hooks {
  /** The hash of each file as a session last saw it. */
  const seen = new Map<string, string>();
  /** The keys that each call in progress is changing. Calls of one reply run at once, and must not look stale. */
  const changing = new Map<string, string[]>();
  const keyOf = (sessionID: string, file: string) => `${sessionID} ${file}`;
  const see = (sessionID: string, file: string): void => {
    const content = contentOf(file);
    if (content !== undefined) seen.set(keyOf(sessionID, file), hashOf(content));
  };

  return {
    async "chat.message"({ sessionID }, { parts }) {
      for (const part of parts) {
        if (part.type === "file" && part.url.startsWith("file:///"))
          see(sessionID, realPath(folder, fileURLToPath(part.url)));
      }
      // A file that the prompt quotes whole has been read.
      const task = (await taskAround(folder))?.task;
      for (const file of task?.edit.map((path) => realPath(task.folder, path)) ?? []) {
        const content = contentOf(file)?.trim();
        if (content && textIn(parts).includes(content)) see(sessionID, file);
      }
    },
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const changes = changesOf(folder, tool, args);
      for (const { file, isWhole } of changes) {
        const key = keyOf(sessionID, file);
        const content = contentOf(file);
        if (!content?.trim() || [...changing.values()].flat().includes(key)) continue;
        if (isWhole && !seen.has(key)) throw new Error(`You have not read ${basename(file)}. Read it, then change it.`);
        if (seen.has(key) && seen.get(key) !== hashOf(content))
          throw new Error(`${basename(file)} has changed since you read it. Read it again, then change it.`);
      }
      changing.set(
        callID,
        changes.map(({ file }) => keyOf(sessionID, file)),
      );
    },
    async "tool.execute.after"({ tool, sessionID, callID, args }) {
      if (tool === "read") see(sessionID, realPath(folder, String(args.filePath)));
      for (const { file, isWhole } of changesOf(folder, tool, args)) {
        if (isWhole || seen.has(keyOf(sessionID, file))) see(sessionID, file);
      }
      changing.delete(callID);
    },
    async event({ event }) {
      // A call that fails has no after hook.
      const part = event.type === "message.part.updated" ? event.properties.part : undefined;
      if (part?.type === "tool" && part.state.status === "error") changing.delete(part.callID);
    },
  };
}
