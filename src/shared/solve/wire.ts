import * as z from "zod";
import type { JudgeRequest } from "../check/wire.ts";
import { type AgentRole, faultSchema, type Question, turnSchema } from "./worker.ts";

export interface Opening {
  model?: string;
  reviewerModel?: string;
  /** The model server is not the lab's own Ollama. */
  isOutside: boolean;
  silenceMs: number;
  seed?: number;
}

/** One line from the host to the worker's program. Each but `cancel` gets one answer, or an error. */
export type Order =
  | ({ type: "open"; snapshot: JudgeRequest } & Opening)
  | { type: "ask"; role: AgentRole; text: string }
  | { type: "start" }
  | { type: "tell"; question: Question }
  | { type: "write"; files: [string, string][] }
  | { type: "reset" }
  | { type: "collect" }
  | { type: "cancel" };

/** One line back. */
export const answerSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("open"), model: z.string() }),
  z.object({ type: z.literal("turn"), turn: turnSchema }),
  z.object({ type: z.literal("done") }),
  z.object({
    type: z.literal("collect"),
    /** Path and content, in base64. */
    edits: z.array(z.tuple([z.string(), z.string()])),
    restored: z.array(z.string()),
  }),
  z.object({ type: z.literal("tool"), text: z.string() }),
  z.object({ type: z.literal("error"), error: faultSchema }),
]);
export type Answer = z.output<typeof answerSchema>;
