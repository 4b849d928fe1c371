import type { SessionTurn } from "../agent/opencode/session.ts";
import type { ScriptedReply } from "./scripted-model.ts";

export function expect(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Error(otherwise);
}

export function expectText(text: string | undefined, wanted: string, where: string): void {
  expect(text?.includes(wanted), `${where} lacks "${wanted}": ${text?.trim().slice(-400) || "it is empty"}`);
}

export const call = (tool: string, input: Record<string, unknown>): ScriptedReply => ({ calls: [{ tool, input }] });
export const bash = (command: string): ScriptedReply => call("bash", { command, description: "Run a command" });

/** The output of each tool call in a turn, provided that there were `count` and all of them worked. */
export function outputsOf({ tools }: SessionTurn, count: number): string[] {
  expect(tools.length === count, `OpenCode made ${tools.length} tool calls, not ${count}.`);
  return tools.map(({ tool, state }) => {
    expect(state.status === "completed", `${tool} failed: ${state.status === "error" ? state.error : state.status}`);
    expect(tool !== "invalid", state.output);
    return state.output;
  });
}
