import { json } from "node:stream/consumers";
import { runTrial, type TrialPlan } from "../../src/ollama/trial.ts";

console.log(JSON.stringify(await runTrial((await json(process.stdin)) as TrialPlan, console.error)));
