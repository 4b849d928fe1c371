import type { Event, Message, OpencodeClient, Part, ToolPart } from "@opencode-ai/sdk/v2/client";
import { AirlabError } from "../../../shared/error.ts";

/** What one prompt added to a session. */
export interface SessionTurn {
  messages: { info: Message; parts: Part[] }[];
  tools: ToolPart[];
  /** All that the model said. */
  text: string;
}

export interface Session {
  id: string;
  /** Resolves when the session is idle again. Rejects on an error, a request for permission, or `signal`. */
  prompt(text: string, signal: AbortSignal): Promise<SessionTurn>;
}

const failure = (what: string) =>
  new AirlabError(what, "OpenCode's log is in ~/.local/share/opencode/log, in the lab.");

export interface SessionOptions {
  /** Without one, OpenCode asks the model for it. */
  title?: string;
  /** Tools that the model is not offered. */
  without?: string[];
  /** How often OpenCode may repeat a request that the model server failed. The default is never. */
  retries?: number;
  /** The default is OpenCode's, for each. */
  agent?: string;
  model?: { providerID: string; modelID: string };
  /** Gets every event while a prompt runs, those of other sessions too. */
  onEvent?(event: Event): void;
}

/** A session with nobody at the keyboard. */
export async function openSession(
  client: OpencodeClient,
  signal: AbortSignal,
  { title, without = [], ...options }: SessionOptions = {},
): Promise<Session> {
  const permission = ["question", "plan_enter", "plan_exit", ...without].map((name) => ({
    permission: name,
    pattern: "*",
    action: "deny" as const,
  }));
  const { data } = await client.session.create({ title, permission }, { signal, throwOnError: true });
  const sessionID = data.id;
  let seen = 0;
  return {
    id: sessionID,
    async prompt(text, signal) {
      await promptUntilIdle(client, sessionID, text, options, signal).catch(async (error) => {
        await client.session.abort({ sessionID }, { signal: AbortSignal.timeout(2000) }).catch(() => {});
        throw error;
      });
      const { data: all } = await client.session.messages({ sessionID }, { signal, throwOnError: true });
      const messages = all.slice(seen);
      seen = all.length;
      const parts = messages.flatMap(({ info, parts }) => (info.role === "assistant" ? parts : []));
      return {
        messages,
        tools: parts.filter((part) => part.type === "tool"),
        text: parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n"),
      };
    },
  };
}

// The blocking call can outlast Node's header time-out, and the other returns before the session is busy.
async function promptUntilIdle(
  client: OpencodeClient,
  sessionID: string,
  text: string,
  { retries = 0, agent, model, onEvent }: SessionOptions,
  signal: AbortSignal,
) {
  const done = new AbortController();
  const { stream } = await client.event.subscribe(
    {},
    { signal: AbortSignal.any([signal, done.signal]), sseMaxRetryAttempts: 1 },
  );
  let busy = false;
  try {
    for await (const event of stream) {
      onEvent?.(event);
      if (event.type === "server.connected") {
        await client.session.promptAsync(
          { sessionID, agent, model, parts: [{ type: "text", text }] },
          { signal, throwOnError: true },
        );
      }
      if (!("sessionID" in event.properties) || event.properties.sessionID !== sessionID) continue;
      if (event.type === "permission.asked") throw failure(`OpenCode asked for ${event.properties.permission}.`);
      // After an overflow, OpenCode compacts the session and goes on.
      if (event.type === "session.error" && event.properties.error?.name !== "ContextOverflowError") {
        throw failure(`OpenCode failed: ${JSON.stringify(event.properties.error)}`);
      }
      if (event.type !== "session.status") continue;
      const { status } = event.properties;
      if (status.type === "retry" && status.attempt > retries)
        throw failure(`The model server failed: ${status.message}`);
      if (status.type !== "idle") busy = true;
      else if (busy) return;
    }
  } finally {
    done.abort();
  }
  signal.throwIfAborted();
  throw failure("OpenCode stopped before it had answered.");
}
