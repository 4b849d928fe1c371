import { snapshotOf } from "../../../shared/check/wire.ts";
import { ollamaEndpoint } from "../../../shared/model/provider.ts";
import { faultOf } from "../../../shared/solve/fault.ts";
import type { Answer, Order } from "../../../shared/solve/wire.ts";
import type { Worker } from "../../../shared/solve/worker.ts";
import { endpointEnv } from "../opencode/endpoint.ts";
import { type Server, startServer } from "../opencode/server.ts";
import { chooseModel } from "./choose-model.ts";
import { localWorker } from "./local-worker.ts";
import { WorkingCopy } from "./working-copy.ts";

const SERVER_MS = 60_000;
const START_MS = 5 * 60_000;

/** Carries out the host's orders in `root`, until they end. */
export async function serveWorker(
  root: string,
  lines: AsyncIterable<string>,
  send: (answer: Answer) => void,
): Promise<void> {
  let server: Server | undefined;
  let worker: Worker | undefined;
  let asking = new AbortController();

  async function carryOut(order: Exclude<Order, { type: "cancel" }>): Promise<Answer> {
    if (order.type === "open") {
      const { url, models: served } = await ollamaEndpoint(SERVER_MS);
      const lab = chooseModel(order.model, served, order.isOutside);
      const models = { lab, reviewer: chooseModel(order.reviewerModel ?? lab, served, order.isOutside) };
      const copy = new WorkingCopy(root, snapshotOf(order.snapshot));
      const starting = AbortSignal.timeout(START_MS);
      server = await startServer({ cwd: copy.folder, env: endpointEnv(url, Object.values(models).join()) }, starting);
      const onTool = (text: string) => send({ type: "tool", text });
      const settings = { models, onTool, silenceMs: order.silenceMs };
      worker = await localWorker(server.client(copy.folder), copy, settings, starting);
      return { type: "open", model: lab };
    }
    if (!worker) throw new Error("No task is open.");
    if (order.type === "ask") {
      asking = new AbortController();
      return { type: "ask", turn: await worker.ask(order.role, order.text, asking.signal) };
    }
    const { edits, restored } = await worker.collect();
    return { type: "collect", restored, edits: [...edits].map(([path, bytes]) => [path, bytes.toString("base64")]) };
  }

  for await (const line of lines) {
    const order: Order = JSON.parse(line);
    if (order.type === "cancel") asking.abort();
    else carryOut(order).then(send, (error) => send({ type: "error", error: faultOf(error) }));
  }
  await server?.stop();
}
