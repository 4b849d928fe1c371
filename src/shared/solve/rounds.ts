import type { CheckResult } from "../check/result.ts";
import { AirlabError } from "../error.ts";
import type { TaskSnapshot } from "../task/snapshot.ts";
import { errorOf } from "./fault.ts";
import { patchOf } from "./patch.ts";
import { firstPrompt, nextPrompt, objectionIn, objectionPrompt, reviewPrompt, triagePrompt } from "./prompts.ts";
import { hasStalled, stateOf } from "./standing.ts";
import type { Collected, Edits, Turn, Worker } from "./worker.ts";

export interface Round extends Collected {
  number: number;
  prompt: string;
  turn: Turn;
  /** From the user's files to `edits`. */
  patch: string;
  /** Absent if the round was stopped before it was judged. */
  result?: CheckResult;
  /** The result is from a container that no agent has been in. Only such a result can be a pass. */
  isConfirmed: boolean;
  reviews: { prompt: string; turn: Turn }[];
  objection?: string;
  seconds: number;
}

export interface Loop {
  snapshot: TaskSnapshot;
  baseline: CheckResult;
  worker: Worker;
  /** Quick, since it has the agent's build cache, and for the same reason not to be trusted with a pass. */
  judge(edits: Edits): Promise<CheckResult>;
  confirm(edits: Edits): Promise<CheckResult>;
  maxRounds: number;
  review: boolean;
  signal: AbortSignal;
  /** Filled as the work goes on, so that an error loses none of it. */
  rounds: Round[];
  say(text: string): void;
  /** Called whenever `rounds` has changed. */
  save(): Promise<void>;
}

export const isPass = ({ result, isConfirmed }: Round): boolean => isConfirmed && result?.verdict === "pass";

/** Prompt, wait, judge, feed back, repeat. It throws when `signal` aborts, or when the model server fails. */
export async function runRounds(loop: Loop): Promise<"pass" | "rounds" | "stall"> {
  const { snapshot, baseline, rounds, maxRounds, say } = loop;
  const states = [stateOf(baseline)];
  let reviews: Round["reviews"] = [];
  const consult = async (prompt: string | undefined, into: Round["reviews"]): Promise<string | undefined> => {
    if (!loop.review || !prompt) return undefined;
    const turn = await loop.worker.ask("reviewer", prompt, loop.signal);
    into.push({ prompt, turn });
    loop.signal.throwIfAborted();
    say(turn.error ? `the reviewer failed: ${turn.error.message}` : `reviewer: ${turn.said.split("\n", 1)[0]}`);
    return turn.error ? undefined : turn.said;
  };

  let prompt = firstPrompt(snapshot, baseline, await consult(triagePrompt(snapshot, baseline), reviews));
  for (;;) {
    const before = rounds.at(-1);
    const [round, result] = await play(loop, prompt, reviews);
    reviews = [];
    // An objection earns one more round. If that one breaks the fix, the pass before it stands.
    if (before && isPass(before) && (!isPass(round) || round.patch === before.patch)) {
      if (isPass(round)) round.objection = before.objection;
      return "pass";
    }
    if (isPass(round)) {
      round.objection = objectionIn(
        (await consult(reviewPrompt(snapshot, baseline, round.patch), round.reviews)) ?? "",
      );
      if (!round.objection || round.number >= maxRounds || before?.objection) return "pass";
      prompt = objectionPrompt(round.objection);
      continue;
    }
    states.push(stateOf(result));
    if (hasStalled(states)) return "stall";
    if (round.number >= maxRounds) return "rounds";
    const advice = await consult(triagePrompt(snapshot, result), reviews);
    prompt = nextPrompt(snapshot, { ...round, result, advice, hasChanged: round.patch !== (before?.patch ?? "") });
  }
}

async function play(loop: Loop, prompt: string, reviews: Round["reviews"]): Promise<[Round, CheckResult]> {
  const { snapshot, worker, rounds, signal, say } = loop;
  const started = Date.now();
  const number = rounds.length + 1;
  say(`round ${number} of ${loop.maxRounds}`);
  const turn = await worker.ask("lab", prompt, signal);
  const collected = await worker.collect();
  const patch = patchOf(snapshot, collected.edits);
  const known = patch ? rounds.find((round) => round.patch === patch) : { result: loop.baseline, isConfirmed: true };
  const judged = { result: known?.result, isConfirmed: known?.isConfirmed ?? false };
  const round: Round = { number, prompt, turn, ...collected, patch, ...judged, reviews, seconds: 0 };
  const save = () => {
    round.seconds = (Date.now() - started) / 1000;
    return loop.save();
  };
  rounds.push(round);
  await save();
  if (turn.error) throw errorOf(turn.error);
  signal.throwIfAborted();
  if (turn.steps === 0 && !turn.cut) throw new AirlabError("The model gave no answer.", "Check the model server.");
  if (turn.cut) say(`  cut short: ${turn.cut === "loop" ? "it repeats itself" : "too many steps"}`);
  if (round.restored.length > 0) say(`  put back: ${round.restored.slice(0, 10).join(", ")}`);

  let result = round.result ?? (await loop.judge(round.edits));
  if (result.verdict === "pass" && !round.isConfirmed) {
    say("  checking again, in a fresh container");
    result = await loop.confirm(round.edits);
    round.isConfirmed = true;
  }
  round.result = result;
  await save();
  const { input, output } = turn.tokens;
  say(`round ${number}: ${result.verdict} (${Math.round(round.seconds)} s, ${input} tokens in, ${output} out)`);
  return [round, result];
}
