import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import type Dockerode from "dockerode";
import { readLines } from "../../../shared/text/lines.ts";
import { unframe } from "./unframe.ts";

/** The last lines that a container printed. */
export async function readLog(container: Dockerode.Container): Promise<string> {
  const frames = await container.logs({ stdout: true, stderr: true, tail: 50 });
  const output = new PassThrough();
  unframe(container, Readable.from([Buffer.from(frames)]), output);
  return text(output);
}

/** Each line of a container's standard output, from its start until it stops. */
export async function followLog(container: Dockerode.Container, signal: AbortSignal): Promise<AsyncIterable<string>> {
  const frames = await container.logs({ stdout: true, follow: true, abortSignal: signal });
  const output = new PassThrough();
  unframe(container, frames, output);
  return readLines(output);
}
