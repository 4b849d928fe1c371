import { PassThrough } from "node:stream";
import { readLines } from "../../../shared/text/lines.ts";
import type { Box, RunOptions, RunResult } from "./box.ts";

export interface JsonLinesProgram<Message> {
  /** Each as soon as it is printed. They end when the program does, however that happens. */
  messages: AsyncGenerator<Message>;
  result: Promise<RunResult>;
}

/**
 * Starts a program in the lab that prints one JSON value a line. The lab is not trusted, so a line that is not JSON,
 * or for which `parse` throws, is passed over.
 */
export function startJsonLines<Message>(
  box: Box,
  command: string[],
  parse: (value: unknown) => Message,
  options: Omit<RunOptions, "onOutput"> = {},
): JsonLinesProgram<Message> {
  const output = new PassThrough();
  const result = box.run(command, {
    ...options,
    onOutput: (chunk, stream) => stream === "stdout" && output.write(chunk),
  });
  const end = () => output.end();
  result.then(end, end);

  async function* messages(): AsyncGenerator<Message> {
    for await (const line of readLines(output)) {
      let message: Message;
      try {
        message = parse(JSON.parse(line));
      } catch {
        continue;
      }
      yield message;
    }
  }
  return { messages: messages(), result };
}
