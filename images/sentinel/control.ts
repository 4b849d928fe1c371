import { connect } from "node:net";
import { pipeline } from "node:stream/promises";
import { CONTROL_SOCKET } from "../../src/sentinel/paths.ts";
import { listProcesses } from "../../src/sentinel/processes.ts";
import { listInterfaces } from "../../src/shared/traffic/interfaces.ts";

if (process.argv[2] === "snapshot") await pipeline(connect(CONTROL_SOCKET), process.stdout);
else console.log(JSON.stringify({ interfaces: listInterfaces(), processes: listProcesses() }));
