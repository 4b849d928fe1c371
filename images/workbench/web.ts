// The lab's end of the tunnel in src/host/work/web/tunnel.ts. Each stream on stdio becomes a connection to OpenCode's server.
import { createServer } from "node:http2";
import { connect } from "node:net";
import { Duplex } from "node:stream";
import { AirlabError, messageOf } from "../../src/shared/error.ts";
import { splice } from "../../src/shared/relay/splice.ts";
import { prepareLaunch } from "../../src/workbench/agent/opencode/launch.ts";
import { startServer } from "../../src/workbench/agent/opencode/server.ts";

try {
  // For its own words on a lab that has no model.
  await prepareLaunch(["serve"], process.env);
  const server = await startServer({ cwd: process.cwd() }, AbortSignal.timeout(120_000));
  const end = (): Promise<void> => server.stop().then(() => process.exit());
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, end);
  process.stdin.on("end", end);
  setInterval(() => server.running() || end(), 500);
  createServer()
    .on("stream", (stream) => {
      stream.respond();
      splice(stream, connect(Number(new URL(server.url).port), "127.0.0.1"));
    })
    .emit("connection", Duplex.from({ readable: process.stdin, writable: process.stdout }).on("error", end));
} catch (error) {
  console.error(error instanceof AirlabError ? `${error.message}\n${error.remedy}` : messageOf(error));
  process.exit(3);
}
