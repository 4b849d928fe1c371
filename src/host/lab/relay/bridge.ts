import { once } from "node:events";
import { createServer } from "node:http2";
import { connect } from "node:net";
import { Duplex, PassThrough } from "node:stream";
import type { Container } from "dockerode";
import { AirlabError } from "../../../shared/error.ts";
import { splice } from "../../../shared/relay/splice.ts";
import { startExec } from "../engine/container-box.ts";
import type { Engine } from "../engine/engine.ts";
import { unframe } from "../engine/unframe.ts";

const START_WITHIN_MS = 60_000;

/** An engine in a virtual machine shares the host's files with its containers, but not the host's sockets. */
export function needsBridge(engine?: Pick<Engine, "isDesktop">): boolean {
  return !!engine?.isDesktop || process.platform !== "linux" || process.env.AIRLAB_RELAY_BRIDGE === "1";
}

/**
 * Carries the relay's socket into the ollama container, over the standard streams of one command there. HTTP/2
 * only keeps the connections apart: each ends at that socket. It lasts until the container or `signal` ends.
 */
export async function bridge(
  container: Container,
  socket: string,
  signal: AbortSignal,
): Promise<{ ended: Promise<unknown> }> {
  const { stream } = await startExec(container, ["node", "/opt/airlab/bridge.mjs"], { hasInput: true });
  const [output, log] = [new PassThrough(), new PassThrough()];
  unframe(container, stream, output, log);
  const close = () => stream.destroy();
  const ended = new Promise((resolve) => stream.on("close", resolve).on("error", close).on("end", close));
  signal.addEventListener("abort", close);
  ended.then(() => signal.removeEventListener("abort", close));

  const input = new PassThrough();
  input.pipe(stream);
  createServer()
    .on("stream", (each) => {
      each.respond();
      splice(each, connect(socket));
    })
    .emit("connection", Duplex.from({ readable: output, writable: input }).on("error", close));

  const said = await Promise.race([once(log, "data", { signal: AbortSignal.timeout(START_WITHIN_MS) }), ended]).catch(
    () => "",
  );
  log.resume();
  if (String(said).trim() === "listening" && !signal.aborted) return { ended };
  close();
  throw new AirlabError("The relay's bridge did not start in the ollama container.", "Run `airlab doctor`.");
}
