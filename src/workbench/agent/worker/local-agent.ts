import { setTimeout as sleep } from "node:timers/promises";
import type { Event, OpencodeClient } from "@opencode-ai/sdk/v2/client";
import { PROVIDER } from "../../../shared/model/provider.ts";
import { faultOf } from "../../../shared/solve/fault.ts";
import { type AgentRole, silenceFault, type Turn, type Worker } from "../../../shared/solve/worker.ts";
import { openSession, type Session } from "../opencode/session.ts";
import { requirePlugins } from "./require-plugins.ts";
import { TurnWatch } from "./turn-watch.ts";

export interface WorkerSettings {
  models: Record<AgentRole, string>;
  /** How long the model server may send nothing. */
  silenceMs: number;
  onTool(text: string): void;
}

const RETRIES = 2;
const CALL_MS = 60_000;
const MODEL_REMEDY = "Check that the model server is up, and that it can serve this model with tools.";

export interface LocalAgent extends Pick<Worker, "ask"> {
  /** The agent's next prompt starts a new session. */
  forget(): Promise<void>;
}

/** OpenCode at work in `folder`. The agent keeps one session; the reviewer gets a new one for each question. */
export async function localAgent(
  client: OpencodeClient,
  folder: string,
  { models, silenceMs, onTool }: WorkerSettings,
  starting: AbortSignal,
): Promise<LocalAgent> {
  await requirePlugins(client, starting);
  let listener: (event: Event) => void = () => {};
  const open = (agent: AgentRole) =>
    openSession(client, AbortSignal.timeout(CALL_MS), {
      agent,
      model: { providerID: PROVIDER, modelID: models[agent] },
      title: `airlab solve (${agent})`,
      // A working copy has no skills.
      without: ["skill"],
      retries: RETRIES,
      onEvent: (event) => listener(event),
    });
  let own = await open("lab");

  async function ask(role: AgentRole, text: string, signal: AbortSignal): Promise<Turn> {
    const session = role === "lab" ? own : await open(role);
    const watch = new TurnWatch((line) => onTool(line.replace(`${folder}/`, "")));
    const { turn } = watch;
    const cut = new AbortController();
    const silence = setTimeout(() => {
      if (watch.isToolRunning) return void silence.refresh();
      turn.error = silenceFault(silenceMs);
      cut.abort();
    }, silenceMs);
    listener = (event) => {
      if (event.type.startsWith("message.")) silence.refresh();
      watch.see(event);
      if (turn.cut) cut.abort();
    };
    try {
      await session.prompt(text, AbortSignal.any([signal, cut.signal]));
    } catch (error) {
      if (signal.aborted) turn.cut = "stopped";
      else if (!cut.signal.aborted) turn.error = { ...faultOf(error), remedy: MODEL_REMEDY };
      await settle(client, session);
    } finally {
      clearTimeout(silence);
    }
    return turn;
  }
  return {
    ask,
    async forget() {
      own = await open("lab");
    },
  };
}

/** Waits for an aborted session's last tool to end, or the news of the abort would fail the next prompt. */
async function settle(client: OpencodeClient, { id: sessionID }: Session): Promise<void> {
  const options = { signal: AbortSignal.timeout(CALL_MS), throwOnError: true } as const;
  try {
    while (((await client.session.status({}, options)).data[sessionID]?.type ?? "idle") !== "idle") {
      await client.session.abort({ sessionID }, options);
      await sleep(100);
    }
  } catch {
    // OpenCode has gone. The files can still be collected.
  }
}
