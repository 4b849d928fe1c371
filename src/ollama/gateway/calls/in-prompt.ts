import { type ChatRequest, textOf } from "../chat-request.ts";

/** What vLLM without a parser, llama.cpp without Jinja, and Ollama say to a request with tools. */
export const refusesTools = (message: string): boolean =>
  /--enable-auto-tool-choice|--tool-call-parser|--jinja|does not support tools|unsupported param: tools/i.test(message);

const HOW_TO_CALL = `To call a tool, write this, and stop. Its result comes back in <tool_response>.
<tool_call>
{"name": "NAME", "arguments": {"ARGUMENT": "VALUE"}}
</tool_call>`;

/** The same conversation in words alone, in the form that most open models have seen in training. */
export function withToolsInPrompt(request: ChatRequest): ChatRequest {
  const tools = (request.tools ?? []).map((tool) => JSON.stringify(Object(tool).function));
  const guide = `You have these tools:\n<tools>\n${tools.join("\n")}\n</tools>\n${HOW_TO_CALL}`;
  const isSystem = ({ role }: { role: string }) => role === "system";
  const messages: ChatRequest["messages"] = [
    { role: "system", content: [...request.messages.filter(isSystem).map(textOf), guide].join("\n\n") },
  ];
  let lastRole = "";
  for (const message of request.messages.filter((each) => !isSystem(each))) {
    const { role, tool_calls } = message;
    if (role === "tool") {
      // Many templates demand that user and assistant take turns.
      const earlier = lastRole === "tool" ? `${messages.pop()?.content}\n` : "";
      messages.push({ role: "user", content: `${earlier}<tool_response>\n${textOf(message)}\n</tool_response>` });
    } else if (tool_calls?.length) {
      const calls = tool_calls.map((call) => `<tool_call>\n${JSON.stringify(call.function)}\n</tool_call>`);
      messages.push({ role, content: [textOf(message), ...calls].join("\n").trim() });
    } else messages.push({ role, content: message.content ?? "" });
    lastRole = role;
  }
  return { ...request, messages, tools: undefined };
}
