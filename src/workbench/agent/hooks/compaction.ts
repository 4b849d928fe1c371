import { type Hooks, isOpen, type Surroundings } from "./hooks.ts";
import { taskAround } from "./tasks.ts";
import type { Verdicts } from "./verdicts.ts";

const GOAL_CHARACTERS = 2000;

/** A summary loses the goal, the open to-dos or the last verdict. Code appends them, whatever the model wrote. */
export function compaction({ folder, todos }: Surroundings, verdicts: Verdicts): Hooks {
  const pending = new Map<string, string>();
  return {
    async "experimental.session.compacting"({ sessionID }, { context }) {
      const task = (await taskAround(folder))?.task;
      const open = (await todos(sessionID).catch(() => [])).filter(isOpen);
      const kept = [
        task && `Goal: ${task.goal?.slice(0, GOAL_CHARACTERS) ?? "Make the task's check pass."}`,
        task && `You may change: ${task.edit.join(", ")}`,
        open.length > 0 && `Open to-dos:\n${open.map(({ content }) => `- ${content}`).join("\n")}`,
        verdicts.has(sessionID) && `The last verdict:\n${verdicts.get(sessionID)}`,
      ]
        .filter(Boolean)
        .join("\n");
      if (!kept) return;
      pending.set(sessionID, kept);
      context.push(`This will follow your summary, so do not repeat or contradict it:\n${kept}`);
    },
    async "experimental.text.complete"({ sessionID }, summary) {
      const kept = pending.get(sessionID);
      if (pending.delete(sessionID)) summary.text += `\n\n## Kept by the lab\n${kept}`;
    },
    async event({ event }) {
      if (event.type === "session.idle" || event.type === "session.compacted")
        pending.delete(event.properties.sessionID);
    },
  };
}
