import { json } from "node:stream/consumers";
import { messageOf } from "../shared/error.ts";
import { measureContext } from "../shared/model/context-probe.ts";
import { ollamaEndpoint } from "../shared/model/provider.ts";
import {
  FILE,
  isRightCall,
  type Loaded,
  TOOL,
  type ToolAnswer,
  TRIES,
  type Trial,
  type TrialPlan,
} from "../shared/model/trial.ts";
import { OLLAMA_URL } from "../shared/policy/image.ts";
import { ask } from "./gateway/upstream.ts";

const GATEWAY = { port: Number(new URL(OLLAMA_URL).port) };

/** Runs inside the lab, against the address that OpenCode uses. */
export async function runTrial({ model, context, quick }: TrialPlan, say: (text: string) => void): Promise<Trial> {
  try {
    const { url } = await ollamaEndpoint(120_000);
    say(`Loading ${model}`);
    const options = { num_predict: 48, num_ctx: context, seed: 1 };
    const prompt = "Explain in detail what a flip-flop does.";
    const speech = await call<{ eval_count?: number; eval_duration?: number }>("/api/generate", {
      model,
      prompt,
      options,
      stream: false,
    });
    const writing = { tokens: speech.eval_count ?? 0, seconds: (speech.eval_duration ?? 0) / 1e9 };
    const loaded = (await call<{ models: Loaded[] }>("/api/ps")).models.find(({ name }) => name === model);

    say("Asking for a tool call");
    const { capabilities = [] } = await call<{ capabilities?: string[] }>("/api/show", { model });
    const answers: ToolAnswer[] = [];
    while (answers.length < TRIES && !answers.some((answer) => answer.error || isRightCall(answer))) {
      answers.push(await askForCall(model, answers.length + 1, capabilities.includes("thinking") ? 2048 : 128));
    }
    if (quick) return { loaded, writing, answers };

    say(`Sending more than ${context} tokens. On a CPU this takes minutes; --quick leaves it out`);
    const started = performance.now();
    const tokens = await measureContext(url, model, context);
    return { loaded, writing, answers, context: { tokens, seconds: (performance.now() - started) / 1000 } };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

async function askForCall(model: string, seed: number, max_tokens: number): Promise<ToolAnswer> {
  const parameters = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };
  const tools = [
    { type: "function", function: { name: TOOL, description: "Read a file of the project.", parameters } },
  ];
  const messages = [{ role: "user", content: `Use the ${TOOL} tool to read ${FILE}.` }];
  type Reply = { choices: { message: { content: string; tool_calls?: { function: ToolAnswer["calls"][0] }[] } }[] };
  try {
    const [choice] = (await call<Reply>("/v1/chat/completions", { model, messages, tools, seed, max_tokens })).choices;
    return { text: choice?.message.content ?? "", calls: choice?.message.tool_calls?.map((c) => c.function) ?? [] };
  } catch (error) {
    return { error: messageOf(error), text: "", calls: [] };
  }
}

async function call<T>(path: string, body?: object): Promise<T> {
  const reply = (await json(await ask(GATEWAY, path, body))) as T & { error?: string | { message: string } };
  if (reply.error) throw new Error(typeof reply.error === "string" ? reply.error : reply.error.message);
  return reply;
}
