import type { Event, Part, Session, Todo } from "@opencode-ai/sdk/v2/client";
import type { CheckResult } from "../../../shared/check/result.ts";
import type { Settings } from "../opencode/enforce.ts";
import type { OwnParameters } from "./tool-arguments.ts";

export interface ToolCall {
  tool: string;
  sessionID: string;
  callID: string;
}

export type ToolArgs = Record<string, unknown>;

/** A built-in tool has `output`. An MCP tool has the other two. */
export interface ToolResult {
  output?: string;
  metadata?: { result?: unknown };
  content?: { type: string; text?: string }[];
  structuredContent?: unknown;
}

/** The hooks of OpenCode 1.19 that the lab uses. Each changes its second argument in place. */
export interface Hooks {
  config?(settings: Settings): Promise<void>;
  event?(input: { event: Event }): Promise<void>;
  "chat.message"?(input: { sessionID: string }, output: { message: { agent: string }; parts: Part[] }): Promise<void>;
  "tool.definition"?(
    input: { toolID: string },
    output: { description: string; parameters?: OwnParameters; jsonSchema?: object },
  ): Promise<void>;
  /** Throws to refuse the call. The model gets the message. */
  "tool.execute.before"?(call: ToolCall, output: { args: ToolArgs }): Promise<void>;
  "tool.execute.after"?(call: ToolCall & { args: ToolArgs }, result: ToolResult): Promise<void>;
  "experimental.chat.system.transform"?(input: unknown, output: { system: string[] }): Promise<void>;
  "experimental.session.compacting"?(input: { sessionID: string }, output: { context: string[] }): Promise<void>;
  "experimental.text.complete"?(input: { sessionID: string }, output: { text: string }): Promise<void>;
}

/** What the hooks need from outside. */
export interface Surroundings {
  /** The folder that OpenCode works in. */
  folder: string;
  /** The verdict on a task file, as its sources now are. */
  judge(taskFile: string, until?: "lint"): Promise<CheckResult>;
  session(sessionID: string): Promise<Pick<Session, "parentID" | "permission">>;
  todos(sessionID: string): Promise<Todo[]>;
  /** Tells the user, and not the model. */
  notify(message: string): Promise<void>;
}

/** One set of hooks that runs those of each set in turn. */
export function combine(...sets: Hooks[]): Hooks {
  type Hook = (...args: unknown[]) => Promise<void>;
  const all = sets.flatMap((set) => Object.entries(set) as [string, Hook][]);
  return Object.fromEntries(
    all.map(([name]) => [
      name,
      async (...args: unknown[]) => {
        for (const [other, hook] of all) if (other === name) await hook(...args);
      },
    ]),
  );
}

export const isOpen = ({ status }: Todo): boolean => status !== "completed" && status !== "cancelled";
export const textIn = (parts: Part[]): string =>
  parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n");
