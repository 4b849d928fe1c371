// The lab's end of the bridge in src/host/lab/relay/bridge.ts.
// Each connection to its socket becomes a stream on stdio.
import { rmSync, statSync } from "node:fs";
import { connect } from "node:http2";
import { createServer } from "node:net";
import { Duplex } from "node:stream";
import { BRIDGED_SOCKET } from "../../src/shared/relay/paths.ts";
import { splice } from "../../src/shared/relay/splice.ts";

const stdio = Duplex.from({ readable: process.stdin, writable: process.stdout });
const session = connect("http://relay", { createConnection: () => stdio });
for (const event of ["close", "error"]) session.on(event, () => process.exit());
process.stdin.on("end", () => process.exit());

rmSync(BRIDGED_SOCKET, { force: true });
createServer((socket) => splice(socket, session.request({ ":method": "POST" }))).listen(BRIDGED_SOCKET, () => {
  const inode = () => statSync(BRIDGED_SOCKET, { throwIfNoEntry: false })?.ino;
  const own = inode();
  // A newer bridge may have taken its place.
  process.on("exit", () => inode() === own && rmSync(BRIDGED_SOCKET));
  console.error("listening");
});
