import { isUtf8 } from "node:buffer";
import { PassThrough } from "node:stream";
import { toRequest } from "../../../shared/check/wire.ts";
import { AirlabError } from "../../../shared/error.ts";
import { errorOf } from "../../../shared/solve/fault.ts";
import { type Answer, answerSchema, type Opening, type Order } from "../../../shared/solve/wire.ts";
import type { Turn, Worker } from "../../../shared/solve/worker.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import type { Box } from "../../lab/engine/box.ts";
import { startJsonLines } from "../../lab/engine/json-lines.ts";

const REMEDY = "Check that the lab has enough memory, and run it again.";

/** Starts the worker in a workbench, on a copy of `snapshot`. It ends with its container. */
export async function remoteWorker(
  workbench: Box,
  snapshot: TaskSnapshot,
  opening: Opening,
  onTool: (text: string) => void,
): Promise<Worker & { model: string; startAgent(): Promise<unknown> }> {
  const input = new PassThrough();
  const command = ["node", "/opt/airlab/worker.mjs"];
  const { messages, result } = startJsonLines(workbench, command, answerSchema.parse, { cwd: "/workspace", input });
  const send = (order: Order) => input.write(`${JSON.stringify(order)}\n`);

  async function call<Type extends Answer["type"]>(order: Order, type: Type): Promise<Extract<Answer, { type: Type }>> {
    send(order);
    // Not `for await`, which would close the messages on its way out.
    for (let next = await messages.next(); !next.done; next = await messages.next()) {
      const answer = next.value;
      if (answer.type === "tool") onTool(answer.text);
      if (answer.type === "error") throw errorOf(answer.error);
      if (answer.type === type) return answer as Extract<Answer, { type: Type }>;
    }
    const { exitCode, stderr } = await result;
    throw new AirlabError(`The agent's process ended with ${exitCode}. ${stderr.trim().slice(-500)}`.trim(), REMEDY);
  }

  async function turnFor(order: Order, signal: AbortSignal): Promise<Turn> {
    const cancel = () => send({ type: "cancel" });
    const answer = call(order, "turn");
    if (signal.aborted) cancel();
    signal.addEventListener("abort", cancel);
    return (await answer.finally(() => signal.removeEventListener("abort", cancel))).turn;
  }

  const { model } = await call({ type: "open", snapshot: toRequest(snapshot, {}), ...opening }, "open");
  return {
    model,
    startAgent: () => call({ type: "start" }, "done"),
    ask: (role, text, signal) => turnFor({ type: "ask", role, text }, signal),
    tell: (question, signal) => turnFor({ type: "tell", question }, signal),
    write: async (files) => void (await call({ type: "write", files: [...files] }, "done")),
    reset: async () => void (await call({ type: "reset" }, "done")),
    async collect() {
      const { edits, restored } = await call({ type: "collect" }, "collect");
      // The worker has checked this too, but within the agent's reach.
      const allowed = edits
        .map(([path, text]) => [path, Buffer.from(text, "base64")] as const)
        .filter(([path, content]) => snapshot.task.edit.includes(path) && isUtf8(content));
      return { restored, edits: new Map(allowed) };
    },
  };
}
