import { Duplex, PassThrough } from "node:stream";
import type { Container } from "dockerode";
import type { Upstream } from "../../provision/lab-file/server.ts";
import { startExec } from "../engine/container-box.ts";
import { unframe } from "../engine/unframe.ts";

/**
 * A connection to the gateway in a sealed lab, over the standard streams of one command there. The lab can open none
 * itself.
 */
function connectThroughDoor(ollama: Container): Duplex {
  const [output, input] = [new PassThrough(), new PassThrough()];
  const connection = Duplex.from({ readable: output, writable: input });
  startExec(ollama, ["node", "/opt/airlab/door.mjs"], { hasInput: true }).then(
    ({ stream }) => {
      const end = () => output.end();
      unframe(ollama, stream, output, new PassThrough().resume());
      input.pipe(stream.on("end", end).on("error", end), { end: false });
      if (connection.destroyed) stream.destroy();
      else connection.on("close", () => stream.destroy());
    },
    (error) => connection.destroy(error),
  );
  return connection;
}

/** The Ollama of a sealed lab, as a relay's server. */
export function behindDoor(ollama: Container): Upstream {
  return { url: "http://127.0.0.1:11434/v1", api: "ollama", connect: () => connectThroughDoor(ollama) };
}
