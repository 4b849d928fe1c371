import { runCanaries } from "../../src/shared/traffic/canaries.ts";

console.log(JSON.stringify(await runCanaries(process.argv[2] === "after" ? "after" : "before")));
