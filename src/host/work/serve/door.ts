import { Duplex, PassThrough } from "node:stream";
import type { Container } from "dockerode";
import { startExec } from "../../lab/engine/container-box.ts";
import { unframe } from "../../lab/engine/unframe.ts";

/**
 * A connection to the gateway in a sealed lab, over the standard streams of one command there. The lab can open none
 * itself.
 */
export function connectThroughDoor(ollama: Container): Duplex {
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
