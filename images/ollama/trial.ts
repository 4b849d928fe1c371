import { json } from "node:stream/consumers";
import { runTrial, type TrialPlan } from "../../src/model/check/trial.ts";

console.log(JSON.stringify(await runTrial((await json(process.stdin)) as TrialPlan, console.error)));
