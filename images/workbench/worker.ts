// The lab's end of `airlab solve`. Orders and answers are lines of JSON.
import { readLines } from "../../src/shared/text/lines.ts";
import { serveWorker } from "../../src/workbench/agent/worker/serve-worker.ts";

await serveWorker(process.cwd(), readLines(process.stdin), (answer) => console.log(JSON.stringify(answer)));
process.exit();
