import type { Writable } from "node:stream";
import type { Container } from "dockerode";

/** Parts the engine's one framed stream into a program's two outputs, and ends them when it closes or fails. */
export function unframe(container: Container, frames: NodeJS.ReadableStream, stdout: Writable, stderr = stdout): void {
  container.modem.demuxStream(frames, stdout, stderr);
  const end = () => {
    stdout.end();
    stderr.end();
  };
  frames.on("close", end).on("error", end);
}
