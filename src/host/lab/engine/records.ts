import { createInterface } from "node:readline";
import { lastLines } from "../../system/program.ts";

/**
 * Reads the answer to a build or a load. A failure comes as a record in a response whose status is 200; the end
 * of the output is then returned.
 */
export async function readRecords(response: NodeJS.ReadableStream): Promise<string | undefined> {
  let log = "";
  // The loop gets the stream's errors, but one can still come after it has ended.
  for await (const line of createInterface({ input: response }).on("error", () => {})) {
    const record: { stream?: string; error?: string } = line ? JSON.parse(line) : {};
    log = (log + (record.stream ?? "") + (record.error ?? "")).slice(-20_000);
    if (record.error) return lastLines(log, 20);
  }
  return undefined;
}
