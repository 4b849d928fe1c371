import { once } from "node:events";
import { connect as connectSession, createServer } from "node:http2";
import { connect } from "node:net";
import { Duplex, PassThrough } from "node:stream";
import type { Container } from "dockerode";
import { AirlabError } from "../../../shared/error.ts";
import { DOOR_SESSION } from "../../../shared/relay/paths.ts";
import { splice } from "../../../shared/relay/splice.ts";
import { startExec } from "../engine/container-box.ts";
import { unframe } from "../engine/unframe.ts";

const START_WITHIN_MS = 60_000;

/** An engine in a virtual machine shares the host's files with its containers, but not the host's sockets. */
export function needsBridge(): boolean {
  return process.platform !== "linux" || process.env.AIRLAB_RELAY_BRIDGE === "1";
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
  const { ended } = await overStdio(container, "bridge", signal, (stdio) =>
    createServer()
      .on("stream", (each) => {
        each.respond();
        splice(each, connect(socket));
      })
      .emit("connection", stdio),
  );
  return { ended };
}

/** The other way round: connections from the host to the container's gateway. The lab can open none itself. */
export async function openDoor(
  container: Container,
  signal: AbortSignal,
): Promise<{ connect(): Duplex; ended: Promise<unknown> }> {
  const { end: session, ended } = await overStdio(container, "door", signal, (stdio) =>
    connectSession("http://door", {
      ...DOOR_SESSION,
      settings: { enablePush: false },
      createConnection: () => stdio,
    }).on("error", () => stdio.destroy()),
  );
  const closed = new Promise((resolve) => session.on("close", resolve));
  return { connect: () => session.request({ ":method": "POST" }), ended: Promise.race([ended, closed]) };
}

/** Starts one of the container's programs, and gives its standard streams to the host's `end`. */
async function overStdio<T>(
  container: Container,
  program: string,
  signal: AbortSignal,
  open: (stdio: Duplex) => T,
): Promise<{ end: T; ended: Promise<unknown> }> {
  const { stream } = await startExec(container, ["node", `/opt/airlab/${program}.mjs`], { hasInput: true });
  const [output, log] = [new PassThrough(), new PassThrough()];
  unframe(container, stream, output, log);
  const close = () => stream.destroy();
  const ended = new Promise((resolve) => stream.on("close", resolve).on("error", close).on("end", close));
  signal.addEventListener("abort", close);
  ended.then(() => signal.removeEventListener("abort", close));

  const input = new PassThrough();
  input.pipe(stream);
  const end = open(Duplex.from({ readable: output, writable: input }).on("error", close));

  const said = await Promise.race([once(log, "data", { signal: AbortSignal.timeout(START_WITHIN_MS) }), ended]).catch(
    () => "",
  );
  log.resume();
  if (String(said).trim() === "listening" && !signal.aborted) return { end, ended };
  close();
  throw new AirlabError(`The relay's ${program} did not start in the ollama container.`, "Run `airlab doctor`.");
}
