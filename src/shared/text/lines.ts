import type { Readable } from "node:stream";

/** The lines of a stream that are not blank. Not readline, which also breaks at U+2028: JSON may hold that as it is. */
export async function* readLines(stream: Readable): AsyncGenerator<string> {
  let rest = "";
  for await (const text of stream.setEncoding("utf8")) {
    const lines: string[] = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield* lines.filter((line) => line.trim());
  }
  if (rest.trim()) yield rest;
}
