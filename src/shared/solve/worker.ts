import * as z from "zod";
import { Exit } from "../error.ts";
import { repairSchema } from "../model/activity.ts";

export type AgentRole = "lab" | "reviewer";

/** The content of the editable files that differ from the user's, by path. */
export type Edits = Map<string, Buffer>;

export const faultSchema = z.object({
  message: z.string(),
  remedy: z.string(),
  exitCode: z.literal([Exit.badInput, Exit.couldNotRun]).catch(Exit.couldNotRun),
});
export type Fault = z.output<typeof faultSchema>;

/** What came of one prompt. */
export const turnSchema = z.object({
  said: z.string(),
  tools: z.array(z.object({ tool: z.string(), input: z.string(), output: z.string(), ok: z.boolean() })),
  /** Replies of the model. */
  steps: z.number(),
  tokens: z.object({ input: z.number(), output: z.number() }),
  repairs: z.array(repairSchema),
  /** Why it was ended before the model had stopped. */
  cut: z.enum(["loop", "steps", "stopped"]).optional(),
  error: faultSchema.optional(),
});
export type Turn = z.output<typeof turnSchema>;

export const blankTurn = (): Turn => ({ said: "", tools: [], steps: 0, tokens: { input: 0, output: 0 }, repairs: [] });

export const silenceFault = (ms: number): Fault => ({
  message: `The model server sent nothing for ${ms / 1000} s.`,
  remedy: "Check the server. If it is only slow, raise --silence.",
  exitCode: Exit.couldNotRun,
});

/** One request with no tools. Settings that are left out stay the model's. */
export interface Question {
  text: string;
  /** They come first, as earlier turns. */
  examples?: { question: string; answer: string }[];
  maxTokens: number;
  seed?: number;
  temperature?: number;
}

export interface Collected {
  edits: Edits;
  /** Protected files that had been changed, and editable ones that were no longer plain text files. */
  restored: string[];
}

/** A model at work on a copy of a task. It is within the agent's reach, so nothing that it returns decides anything. */
export interface Worker {
  /** Through OpenCode. Resolves with what there is so far when `signal` aborts, or when the model server fails. */
  ask(role: AgentRole, text: string, signal: AbortSignal): Promise<Turn>;
  /** The same, with no OpenCode, no tools and no memory. */
  tell(question: Question, signal: AbortSignal): Promise<Turn>;
  write(files: Map<string, string>): Promise<void>;
  /** Goes back to the user's files, and has the agent forget. */
  reset(): Promise<void>;
  collect(): Promise<Collected>;
}
