import { snapshotOf } from "../../../shared/check/wire.ts";
import { watchActivity } from "../../../shared/model/activity.ts";
import { ollamaEndpoint } from "../../../shared/model/provider.ts";
import { faultOf } from "../../../shared/solve/fault.ts";
import type { Answer, Opening, Order } from "../../../shared/solve/wire.ts";
import type { AgentRole, Turn } from "../../../shared/solve/worker.ts";
import { endpointEnv } from "../opencode/endpoint.ts";
import { type Server, startServer } from "../opencode/server.ts";
import { chooseModel } from "./choose-model.ts";
import { type LocalAgent, localAgent } from "./local-agent.ts";
import { localWorker } from "./local-worker.ts";
import { WorkingCopy } from "./working-copy.ts";

const SERVER_MS = 60_000;
const START_MS = 5 * 60_000;

interface Desk extends Opening {
  url: string;
  models: Record<AgentRole, string>;
  copy: WorkingCopy;
}

/** Carries out the host's orders in `root`, until they end. */
export async function serveWorker(
  root: string,
  lines: AsyncIterable<string>,
  send: (answer: Answer) => void,
): Promise<void> {
  let desk: Desk | undefined;
  let server: Server | undefined;
  let agent: LocalAgent | undefined;
  let asking = new AbortController();
  const onTool = (text: string) => send({ type: "tool", text });

  async function startAgent({ url, models, copy, silenceMs, seed }: Desk): Promise<LocalAgent> {
    const starting = AbortSignal.timeout(START_MS);
    const env = { ...endpointEnv(url, Object.values(models).join()), AIRLAB_SEED: `${seed ?? ""}` };
    server = await startServer({ cwd: copy.folder, env }, starting);
    return localAgent(server.client(copy.folder), copy.folder, { models, onTool, silenceMs }, starting);
  }

  /** The turn, with what the gateway did meanwhile. */
  async function watched(ask: (signal: AbortSignal) => Promise<Turn>): Promise<Answer> {
    asking = new AbortController();
    const repairs: Turn["repairs"] = [];
    const stop = await watchActivity({
      onWait: onTool,
      onRepair({ kind, detail }) {
        repairs.push({ kind, detail });
        onTool(`repaired: ${detail}`);
      },
    });
    const turn = await ask(asking.signal).finally(stop);
    return { type: "turn", turn: { ...turn, repairs: [...repairs, ...turn.repairs] } };
  }

  async function carryOut(order: Exclude<Order, { type: "cancel" }>): Promise<Answer> {
    if (order.type === "open") {
      const { url, models: served } = await ollamaEndpoint(SERVER_MS);
      const lab = chooseModel(order.model, served, order.isOutside);
      const models = { lab, reviewer: chooseModel(order.reviewerModel ?? lab, served, order.isOutside) };
      desk = { ...order, url, models, copy: new WorkingCopy(root, snapshotOf(order.snapshot)) };
      return { type: "open", model: lab };
    }
    if (!desk) throw new Error("No task is open.");
    const { url, models, copy, silenceMs } = desk;
    if (order.type === "start") agent ??= await startAgent(desk);
    const worker = localWorker(copy, { url, model: models.lab, silenceMs }, agent);
    if (order.type === "ask") return watched((signal) => worker.ask(order.role, order.text, signal));
    if (order.type === "tell") return watched((signal) => worker.tell(order.question, signal));
    if (order.type === "write") await worker.write(new Map(order.files));
    if (order.type === "reset") await worker.reset();
    if (order.type !== "collect") return { type: "done" };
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
