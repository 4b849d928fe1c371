import type { Event, ToolPart } from "@opencode-ai/sdk/v2/client";
import { blankTurn, type Turn } from "../../../shared/solve/worker.ts";
import { hashOf } from "../../../shared/system/hash.ts";

export const MAX_STEPS = 40;
const MAX_REPEATS = 4;
const MAX_FAILURES = 6;
const KEPT_CHARACTERS = 4000;

/** Follows one prompt through OpenCode's events, those of subagents too, and says when it must be cut short. */
export class TurnWatch {
  readonly turn: Turn = blankTurn();
  readonly #counted = new Set<string>();
  readonly #calls = new Set<string>();
  readonly #running = new Set<string>();
  #repeats = 0;
  #failures = 0;

  constructor(private readonly onTool: (text: string) => void) {}

  /** While a tool runs, the model's silence means nothing. A subagent's job is the model's work again. */
  get isToolRunning(): boolean {
    return this.#running.size > 0;
  }

  see(event: Event): void {
    if (event.type !== "message.part.updated") return;
    const { part } = event.properties;
    // The prompt's own text has no times.
    if (part.type === "text" && part.time?.end) this.turn.said = part.text.trim();
    if (part.type === "tool") this.#seeTool(part);
    if (part.type !== "step-finish" || !this.#isNew(part.id)) return;
    const { input, output, reasoning, cache } = part.tokens;
    this.turn.tokens.input += input + cache.read + cache.write;
    this.turn.tokens.output += output + reasoning;
    if (++this.turn.steps >= MAX_STEPS) this.turn.cut ??= "steps";
  }

  #seeTool({ id, tool, state }: ToolPart): void {
    if (state.status === "running" && tool !== "task") this.#running.add(id);
    if (state.status === "running" || state.status === "pending" || !this.#isNew(id)) return;
    this.#running.delete(id);
    const ok = state.status === "completed" && tool !== "invalid";
    const input = JSON.stringify(state.input);
    const output = state.status === "completed" ? state.output : state.error;
    this.turn.tools.push({
      tool,
      input: input.slice(0, KEPT_CHARACTERS),
      output: output.slice(0, KEPT_CHARACTERS),
      ok,
    });
    const subject = String(state.input.filePath ?? state.input.command ?? state.input.pattern ?? "");
    const outcome = !ok || output.startsWith("VERDICT") ? `: ${output.split("\n", 1)[0]}` : "";
    this.onTool(`${`${tool} ${subject.split("\n", 1)[0]?.slice(0, 60)}`.trim()}${outcome}`.slice(0, 140));

    // Calls in a row that each had the same answer before: one call over and over, or a cycle of several.
    const call = hashOf(JSON.stringify([tool, input, output]));
    this.#repeats = this.#calls.has(call) ? this.#repeats + 1 : 0;
    this.#calls.add(call);
    this.#failures = ok ? 0 : this.#failures + 1;
    if (this.#repeats >= MAX_REPEATS || this.#failures >= MAX_FAILURES) this.turn.cut ??= "loop";
  }

  #isNew(id: string): boolean {
    return this.#counted.size < this.#counted.add(id).size;
  }
}
