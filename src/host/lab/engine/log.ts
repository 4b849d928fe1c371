import { createInterface } from "node:readline";
import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import type Dockerode from "dockerode";

/** The last lines that a container printed. */
export async function readLog(container: Dockerode.Container): Promise<string> {
  const frames = await container.logs({ stdout: true, stderr: true, tail: 50 });
  return text(unframed(container, Readable.from([Buffer.from(frames)])));
}

/** Each line of a container's standard output, from its start until it stops. */
export async function followLog(container: Dockerode.Container, signal: AbortSignal): Promise<AsyncIterable<string>> {
  const frames = await container.logs({ stdout: true, follow: true, abortSignal: signal });
  return createInterface({ input: unframed(container, frames) });
}

function unframed(container: Dockerode.Container, frames: NodeJS.ReadableStream): PassThrough {
  const output = new PassThrough();
  container.modem.demuxStream(frames, output, output);
  frames.on("close", () => output.end()).on("error", () => output.end());
  return output;
}
