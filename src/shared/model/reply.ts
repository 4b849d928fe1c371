import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { readLines } from "../text/lines.ts";

export interface ModelCall {
  id?: string;
  name: string;
  /** An object, or the text that should be one. */
  arguments: unknown;
}

export interface ReplyEnd {
  reason: string;
  /** Absent if the server did not count. */
  tokens?: { input: number; output: number };
}

/** A part of a model's reply, whatever the server's protocol. The last one has `end`. */
export interface Piece {
  text?: string;
  thinking?: string;
  calls?: ModelCall[];
  end?: ReplyEnd;
}

/** What a model server said in place of a reply, or of its end. */
export class ServerError extends Error {
  constructor(
    message: string,
    readonly status = 502,
    /** The request was taken and the reply went wrong, so another try may do better. */
    readonly isBrokenReply = false,
  ) {
    super(message.trim());
  }
}

export const CUT_SHORT = "The model's reply was cut short.";

/** Starts the message of an error that no retry mended. */
export const BROKEN = "The model's reply was broken";

const UNREADABLE =
  /XML syntax|pars(e|ing) (\w+ ){0,2}(tool|input|call|output|JSON)|tool.?call pars|end of JSON|invalid character|unmarshal|invalid tool call|expected element|repeat limit|unexpected EOF|does not match the expected/i;

/** The error in a body or a record, in Ollama's form, OpenAI's or vLLM's. Status 200 means that the reply had begun. */
export function errorIn(body: string, status: number): ServerError {
  let message = body.slice(0, 1000) || `The model server answered ${status}.`;
  try {
    const { error, message: own } = JSON.parse(body);
    message = [error?.message, error, own].find((value) => typeof value === "string") ?? message;
  } catch {
    // A proxy's page is the message.
  }
  const hasBegun = status < 400;
  return new ServerError(message, hasBegun ? 502 : status, hasBegun || (status >= 500 && UNREADABLE.test(message)));
}

/** The lines of a reply that is going well. A connection that breaks off is a broken reply. */
export async function* linesOf(reply: IncomingMessage): AsyncGenerator<string> {
  if (reply.statusCode !== 200) throw errorIn(await text(reply), reply.statusCode ?? 502);
  try {
    yield* readLines(reply);
  } catch {
    throw new ServerError(CUT_SHORT, 502, true);
  }
}

export function recordIn<Record>(line: string): Record {
  let record: Record & { error?: unknown };
  try {
    record = JSON.parse(line);
  } catch {
    throw new ServerError(`The model server sent something that is not JSON: ${line.slice(0, 100)}`, 502, true);
  }
  if (record?.error) throw errorIn(line, 200);
  return Object(record);
}

interface OpenaiMessage {
  content?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  tool_calls?: { index?: number; id?: string; function?: { name?: string; arguments?: unknown } }[] | null;
}

interface OpenaiChunk {
  choices?: { delta?: OpenaiMessage; message?: OpenaiMessage; finish_reason?: string | null }[];
  usage?: { prompt_tokens?: number; completion_tokens?: number } | null;
}

/** The pieces of a reply of `/v1/chat/completions`, streamed or not. Each call comes whole, at the end. */
export async function* openaiPieces(reply: IncomingMessage): AsyncGenerator<Piece> {
  const calls = new Map<number, ModelCall>();
  let reason: string | undefined;
  let tokens: ReplyEnd["tokens"];
  for await (const data of documentsOf(reply)) {
    if (data === "[DONE]") {
      reason ??= "stop";
      break;
    }
    const { choices, usage } = recordIn<OpenaiChunk>(data);
    const { delta, message = delta, finish_reason } = choices?.[0] ?? {};
    for (const [at, { index = at, id, function: part }] of (message?.tool_calls ?? []).entries()) {
      const call = calls.get(index) ?? { name: "", arguments: "" };
      const more = part?.arguments ?? "";
      const whole = typeof more === "string" ? `${call.arguments}${more}` : JSON.stringify(more);
      calls.set(index, { id: call.id ?? id, name: call.name || (part?.name ?? ""), arguments: whole });
    }
    reason = finish_reason ?? reason ?? (message && !delta ? "stop" : undefined);
    if (usage) tokens = { input: usage.prompt_tokens ?? 0, output: usage.completion_tokens ?? 0 };
    const piece = { text: message?.content ?? "", thinking: message?.reasoning ?? message?.reasoning_content ?? "" };
    if (piece.text || piece.thinking || message?.tool_calls) yield piece;
  }
  if (!reason) throw new ServerError(CUT_SHORT, 502, true);
  yield { calls: [...calls.values()], end: { reason, tokens } };
}

/** The data of each event, or else the whole body. */
async function* documentsOf(reply: IncomingMessage): AsyncGenerator<string> {
  const rest: string[] = [];
  let isStream = false;
  for await (const line of linesOf(reply)) {
    isStream ||= line.startsWith("data:");
    if (line.startsWith("data:")) yield line.slice("data:".length).trim();
    else rest.push(line);
  }
  if (!isStream && rest.length > 0) yield rest.join("\n");
}
