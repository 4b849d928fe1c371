// The lab's end of the door in src/host/lab/relay/bridge.ts.
// Each stream on stdio becomes a connection to the gateway.
import { createServer } from "node:http2";
import { connect } from "node:net";
import { Duplex } from "node:stream";
import { OLLAMA_URL } from "../../src/shared/policy/image.ts";
import { DOOR_SESSION } from "../../src/shared/relay/paths.ts";
import { splice } from "../../src/shared/relay/splice.ts";

const { port, hostname } = new URL(OLLAMA_URL);
process.stdin.on("end", () => process.exit());
createServer(DOOR_SESSION)
  .on("stream", (stream) => {
    stream.respond();
    splice(stream, connect(Number(port), hostname));
  })
  .on("sessionError", () => process.exit(1))
  .emit("connection", Duplex.from({ readable: process.stdin, writable: process.stdout }));
console.error("listening");
