import { json } from "node:stream/consumers";
import { runTrial } from "../../src/ollama/trial.ts";
import type { TrialPlan } from "../../src/shared/model/trial.ts";

console.log(JSON.stringify(await runTrial((await json(process.stdin)) as TrialPlan, console.error)));
