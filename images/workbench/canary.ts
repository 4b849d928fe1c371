import { runCanaries } from "../../src/workbench/workload/canaries.ts";

console.log(JSON.stringify(await runCanaries(process.argv[2] === "after" ? "after" : "before")));
