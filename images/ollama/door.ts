// The lab's end of the door in src/host/lab/relay/door.ts: one connection to the gateway, on stdio.
import { connect } from "node:net";
import { OLLAMA_URL } from "../../src/shared/policy/image.ts";

const { port, hostname } = new URL(OLLAMA_URL);
const gateway = connect(Number(port), hostname);
// When the client has gone, Ollama stops generating.
process.stdin.on("end", () => process.exit()).pipe(gateway);
gateway.on("close", () => process.stdin.destroy()).pipe(process.stdout);
