import { once } from "node:events";
import { connect } from "node:http2";
import { Duplex, PassThrough } from "node:stream";
import type { Container } from "dockerode";
import { AirlabError } from "../../../shared/error.ts";
import { printable } from "../../../shared/text/printable.ts";
import { withUmask } from "../../lab/account.ts";
import { startExec } from "../../lab/engine/container-box.ts";
import { unframe } from "../../lab/engine/unframe.ts";
import { gitIdentity } from "../../lab/git-identity.ts";

export interface Tunnel {
  /** A new connection to OpenCode's server. */
  open(): Duplex;
  ended: Promise<unknown>;
  /** Ends that server too. */
  close(): Promise<unknown>;
}

const CLOSE_WITHIN_MS = 10_000;

/**
 * Starts OpenCode's server in the workbench, and reaches it over that command's standard streams, so the lab gains no
 * interface, port or socket. Only this side can open a connection: HTTP/2 keeps them apart.
 */
export async function openTunnel(workbench: Container, cwd: string, signal: AbortSignal): Promise<Tunnel> {
  const command = withUmask([...(await gitIdentity()), "node", "/opt/airlab/web.mjs"]);
  const { stream } = await startExec(workbench, command, { cwd, hasInput: true });
  const [input, output, log] = [new PassThrough(), new PassThrough(), new PassThrough()];
  unframe(workbench, stream, output, log);
  input.pipe(stream);
  let said = "";
  log.on("data", (bytes) => (said = `${said}${bytes}`.slice(-1000)));
  const ended = new Promise((resolve) => stream.on("close", resolve).on("error", resolve).on("end", resolve));
  const session = connect("http://lab", {
    createConnection: () => Duplex.from({ readable: output, writable: input }),
    settings: { enablePush: false },
  }).on("error", () => stream.destroy());
  const close = (): Promise<unknown> => {
    input.unpipe(stream);
    stream.end();
    const timer = setTimeout(() => stream.destroy(), CLOSE_WITHIN_MS);
    return ended.finally(() => {
      clearTimeout(timer);
      session.destroy();
      stream.destroy();
    });
  };

  // The lab's end speaks once OpenCode listens.
  const hasSpoken = once(session, "remoteSettings", { signal }).then(Boolean, () => false);
  if (await Promise.race([hasSpoken, ended.then(() => false)]))
    return { open: () => session.request({ ":method": "POST" }), ended, close };
  await close();
  signal.throwIfAborted();
  const [message, ...remedy] = said.trim().split("\n").map(printable);
  throw new AirlabError(message || "OpenCode did not start.", remedy.join("\n") || "Type `airlab doctor`.");
}
