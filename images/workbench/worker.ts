// The lab's end of `airlab solve`. Orders and answers are lines of JSON.
import { createInterface } from "node:readline";
import { serveWorker } from "../../src/workbench/agent/worker/serve-worker.ts";

await serveWorker(process.cwd(), createInterface(process.stdin), (answer) => console.log(JSON.stringify(answer)));
process.exit();
