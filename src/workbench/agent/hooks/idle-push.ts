import { setTimeout as sleep } from "node:timers/promises";
import { formatDigest } from "../../../shared/check/report.ts";
import { messageOf } from "../../../shared/error.ts";
import { hasStalled, STALL_ROUNDS, stateOf } from "../../../shared/solve/standing.ts";
import { changesOf } from "./changes.ts";
import { type Hooks, isOpen, type Surroundings, textIn } from "./hooks.ts";
import type { PromptLock, Reservation, Voice } from "./prompt-lock.ts";
import { type Course, holdBack } from "./push-rules.ts";
import { mayEdit, taskAround, tasksFor } from "./tasks.ts";

const MARK = "[airlab]";
const MAX_PUSHES = 20;

/** `settleMs` lets the news of an abort arrive, which can follow the idle event. */
const PACE = { settleMs: 500, betweenMs: 5000 };

type Watched = Course & Voice & { taskFile?: string; pushedAt: number };

/** The model stops while its task fails or its to-dos are open, and the user has to say "go on". */
export function idlePush(surroundings: Surroundings, lock: PromptLock, pace = PACE): Hooks {
  const { folder, judge, session, todos, notify } = surroundings;
  const courses = new Map<string, Watched>();

  /** Subagents answer to their parent. `solve` and `opencode run` deny questions, since nobody is there. */
  async function isInteractive(sessionID: string): Promise<boolean> {
    const { parentID, permission = [] } = await session(sessionID);
    return !parentID && !permission.some((rule) => rule.permission === "question" && rule.action === "deny");
  }

  async function consider(sessionID: string, course: Watched, reservation: Reservation): Promise<void> {
    const mayPush = () => reservation.isHeld() && !holdBack(course);
    if (!(await isInteractive(sessionID))) return;
    await sleep(Math.max(pace.settleMs, course.pushedAt + pace.betweenMs - Date.now()));
    if (!mayPush()) return;

    const taskFile = course.taskFile ?? (await taskAround(folder))?.file;
    const result = taskFile ? await judge(taskFile) : undefined;
    const failing = result && result.verdict !== "pass" && result.verdict !== "unsupported" ? result : undefined;
    const open = (await todos(sessionID)).filter(isOpen).map(({ content }) => `- ${content}`);
    if (!mayPush() || (!failing && open.length === 0)) return;

    course.states.push(JSON.stringify([failing && stateOf(failing), open]));
    if (hasStalled(course.states) || course.states.length > MAX_PUSHES) {
      course.wasStopped = true;
      const why = hasStalled(course.states) ? `${STALL_ROUNDS} rounds with no progress` : `${MAX_PUSHES} rounds`;
      return notify(`Gave up after ${why}. ${failing ? `The verdict is ${failing.verdict}.` : "To-dos are open."}`);
    }
    const text = [
      `${MARK} The work is not done. Go on with it, or ask if you need a decision.`,
      ...(failing ? [formatDigest(failing)] : []),
      ...(open.length > 0 ? [`Open to-dos:\n${open.join("\n")}`] : []),
    ];
    course.pushedAt = Date.now();
    await reservation.send(text.join("\n\n"), { agent: course.agent, model: course.model });
  }

  const update = (sessionID: string | undefined, change: Partial<Watched>) =>
    void Object.assign(courses.get(sessionID ?? "") ?? {}, change);

  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      lock.cancel(sessionID);
      const request = textIn(parts);
      if (request.startsWith(MARK) && courses.has(sessionID)) return update(sessionID, { said: "" });
      const { agent, model } = message as Voice;
      const fresh = { said: "", hasEdited: false, wasStopped: false, wasCompacted: false, states: [], pushedAt: 0 };
      courses.set(sessionID, { ...fresh, agent, model, request });
    },
    async "experimental.text.complete"({ sessionID }, { text }) {
      update(sessionID, { said: text });
    },
    async "tool.execute.after"({ tool, sessionID, args }) {
      update(sessionID, { said: "", wasCompacted: false });
      for (const { file } of changesOf(folder, tool, args)) {
        const owner = (await tasksFor(folder, file)).find(({ task }) => mayEdit(task, file));
        update(sessionID, { hasEdited: true, ...(owner && { taskFile: owner.file }) });
      }
    },
    async event({ event }) {
      if (event.type === "session.error" && event.properties.error?.name !== "ContextOverflowError")
        update(event.properties.sessionID, { wasStopped: true });
      if (event.type === "message.updated" && "error" in event.properties.info) {
        const { sessionID, error } = event.properties.info;
        if (error?.name === "MessageAbortedError") update(sessionID, { wasStopped: true });
      }
      if (event.type === "question.rejected") update(event.properties.sessionID, { wasStopped: true });
      if (event.type === "session.compacted") update(event.properties.sessionID, { wasCompacted: true });
      if (event.type === "session.deleted") courses.delete(event.properties.info.id);
      if (event.type === "session.status" && event.properties.status.type !== "idle")
        lock.cancel(event.properties.sessionID);
      if (event.type !== "session.idle") return;

      const { sessionID } = event.properties;
      const course = courses.get(sessionID);
      const reservation = course && lock.reserve(sessionID);
      if (!reservation) return;
      await consider(sessionID, course, reservation)
        .catch((error) => notify(`The task could not be checked: ${messageOf(error)}`))
        .finally(reservation.release);
    },
  };
}
