import { Template } from "@huggingface/jinja";
import { messageOf } from "../../../shared/error.ts";
import type { OwnTemplate } from "../../../shared/model/own-template.ts";
import { ServerError } from "../../../shared/model/reply.ts";
import { openThought } from "../thoughts.ts";
import type { OllamaChat, OllamaMessage } from "./ollama-chat.ts";

const dates = new Map<string, string>();

/** The day of the first request. At midnight, a new date would cost an overnight run its whole cache. */
function pinnedDate(format: string): string {
  const date = dates.get(format) ?? new Template("{{ strftime_now(format) }}").render({ format });
  dates.set(format, date);
  return date;
}

/** Lays out conversations with a model's own Jinja template. A last message of the assistant's is left open. */
export function promptRenderer({ jinja, bos, eos, addsBos }: OwnTemplate): (chat: OllamaChat) => string {
  const template = new Template(jinja.replaceAll("strftime_now(", "pinned_date("));
  return ({ model, messages, tools, think }) => {
    const begun = messages.at(-1)?.role === "assistant" && !messages.at(-1)?.tool_calls ? messages.at(-1) : undefined;
    const turns = begun ? messages.slice(0, -1) : messages;
    const render = (some: OllamaMessage[]) =>
      template.render({
        messages: some.map(forJinja),
        ...(tools?.length && { tools }),
        ...(think !== undefined && { enable_thinking: think !== false }),
        ...(typeof think === "string" && { reasoning_effort: think }),
        add_generation_prompt: true,
        bos_token: bos,
        eos_token: eos,
        pinned_date: pinnedDate,
      });
    let prompt: string;
    try {
      prompt = render(turns);
    } catch {
      try {
        prompt = tools?.length ? "" : render(alternating(turns));
      } catch (error) {
        throw new ServerError(
          `The chat template of ${model} failed: ${messageOf(error)}. Add the model again with --template.`,
          400,
        );
      }
    }
    if (tools?.length && !isShownIn(prompt, tools, turns))
      throw new ServerError(`${model} does not support tools`, 400);
    const opening = openThought(prompt);
    const rest = begun?.content.startsWith(opening) ? begun.content.slice(opening.length) : (begun?.content ?? "");
    return (addsBos && prompt.startsWith(bos) ? prompt.slice(bos.length) : prompt) + rest;
  };
}

/** A template may have no place for tools, or none for calls and their results, and drop them without a word. */
function isShownIn(prompt: string, tools: unknown[], turns: OllamaMessage[]): boolean {
  const shows = (text: string) => prompt.includes(text) || prompt.includes(JSON.stringify(text).slice(1, -1));
  const words = (text: unknown) => /\w[\w ]{0,40}\w/.exec(String(text ?? ""))?.[0] ?? "";
  const { name, description } = Object(Object(tools.at(-1)).function);
  const result = turns.findLast(({ role }) => role === "tool");
  const call = turns.findLast(({ tool_calls }) => tool_calls?.length)?.tool_calls?.at(-1);
  const values = Object.values(Object(call?.function.arguments)).filter((value) => typeof value === "string");
  return [name, description, result?.content, values[0]].map(words).every(shows);
}

function forJinja({ role, content, thinking, tool_calls, tool_call_id, tool_name }: OllamaMessage): object {
  // Mistral's templates demand nine letters and digits.
  const shortId = (id = "") =>
    id
      .replace(/[^a-z\d]/gi, "")
      .padStart(9, "0")
      .slice(-9);
  const calls = tool_calls?.map(({ id, function: call }) => ({ id: shortId(id), type: "function", function: call }));
  return {
    role,
    content,
    // gpt-oss refuses a call that comes with both words and a thought.
    ...(thinking && { reasoning_content: thinking, ...(!content && { thinking }) }),
    ...(calls?.length && { tool_calls: calls }),
    ...(tool_call_id && { tool_call_id: shortId(tool_call_id), name: tool_name }),
  };
}

/** For a template that knows no system message, and demands that user and assistant take turns. */
function alternating(messages: OllamaMessage[]): OllamaMessage[] {
  const turns: OllamaMessage[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const earlier = turns.at(-1)?.role === role ? `${turns.pop()?.content}\n\n` : "";
    turns.push({ role, content: earlier + message.content });
  }
  return turns;
}
