// The last canaries are sent from here, once the other containers have stopped.
import { runCanaries } from "../../src/shared/traffic/canaries.ts";

console.log(JSON.stringify(await runCanaries(process.argv[2] === "after" ? "after" : "before")));
