import type { CheckResult } from "../check/result.ts";
import { AirlabError } from "../error.ts";
import { BROKEN } from "../model/reply.ts";
import { type TaskSnapshot, withEdits } from "../task/snapshot.ts";
import { type Mode, nextMove } from "./course.ts";
import { errorOf } from "./fault.ts";
import { withoutFiles } from "./hidden.ts";
import { patchOf } from "./patch.ts";
import { firstPrompt, nextPrompt, objectionIn, objectionPrompt, reviewPrompt, triagePrompt } from "./prompts.ts";
import { compareResults } from "./standing.ts";
import { examplesFor } from "./text/examples.ts";
import { jobOf, plainPrompt, textPrompt } from "./text/prompt.ts";
import { editsIn } from "./text/reply-edits.ts";
import type { Collected, Edits, Turn, Worker } from "./worker.ts";

export interface Round extends Collected {
  number: number;
  mode: Mode;
  /** From 1. It rises whenever the work starts afresh, or goes on without tools. */
  sample: number;
  prompt: string;
  turn: Turn;
  /** The model had tools, and gave its code in its reply instead. */
  wasInWords?: true;
  /** Why parts of the reply were not taken. */
  refusals: string[];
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
  /** Files that no prompt shows. */
  hidden: string[];
  baseline: CheckResult;
  worker: Worker;
  /** Quick, since it has the agent's build cache, and for the same reason not to be trusted with a pass. */
  judge(edits: Edits): Promise<CheckResult>;
  confirm(edits: Edits): Promise<CheckResult>;
  /** The mode to start in, and whether `tools` may give way to `text`. */
  mode: Mode;
  mayFallBack: boolean;
  /** The tokens that the model can read. */
  context: number;
  seed?: number;
  /** Of the first sample with no tools. */
  temperature?: number;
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

/** A model's own temperature may be so low that another sample would be the same. */
const FRESH_TEMPERATURE = 0.6;
/** Errors that a shorter prompt, or one with no tools, would not meet. */
const OF_TOOLS = new RegExp(`${BROKEN}|does not fit|context (length|size|window)|support tools`);

/** Prompt, wait, judge, feed back, repeat. It throws when `signal` aborts, or when the model server fails. */
export const runRounds = (loop: Loop): Promise<"pass" | "rounds" | "stall"> => new Rounds(loop).run();

class Rounds {
  #mode: Mode;
  #sample = 1;
  /** The round whose files the worker holds. With none, it holds the user's. */
  #standing?: Round;

  constructor(private readonly loop: Loop) {
    this.#mode = loop.mode;
  }

  async run(): Promise<"pass" | "rounds" | "stall"> {
    const { snapshot, baseline, rounds, maxRounds } = this.loop;
    let objection: string | undefined;
    for (;;) {
      const before = rounds.at(-1);
      const reviews: Round["reviews"] = [];
      const triage = triagePrompt(snapshot, this.#standing?.result ?? baseline);
      const advice = objection ?? (await this.#consult(triage, reviews));
      const round = await this.#play(this.#prompt(advice), reviews);
      // An objection earns one more round. If that one breaks the fix, the pass before it stands.
      if (before && isPass(before) && (!isPass(round) || round.patch === before.patch)) {
        if (isPass(round)) round.objection = before.objection;
        return "pass";
      }
      if (isPass(round)) {
        const review = await this.#consult(reviewPrompt(snapshot, baseline, round.patch), round.reviews);
        objection = round.objection = objectionIn(review ?? "");
        if (!objection || round.number >= maxRounds || before?.objection) return "pass";
        continue;
      }
      const move = nextMove(rounds, baseline, this.loop.mayFallBack);
      if (move === "stall") return "stall";
      if (round.number >= maxRounds || this.#mode === "plain") return "rounds";
      if (move !== "go-on") await this.#changeCourse(move, round);
    }
  }

  async #changeCourse(move: "fall-back" | "afresh", { result, patch }: Round): Promise<void> {
    const { baseline, worker, say } = this.loop;
    say(move === "afresh" ? "no progress: starting afresh" : "tools get nowhere: going on without them");
    this.#sample++;
    if (move === "fall-back") this.#mode = "text";
    if (move === "fall-back" && patch && compareResults(result as CheckResult, baseline) >= 0) return;
    this.#standing = undefined;
    await worker.reset();
  }

  async #consult(prompt: string | undefined, into: Round["reviews"]): Promise<string | undefined> {
    const { review, worker, signal, say } = this.loop;
    if (!review || !prompt) return undefined;
    const turn = await worker.ask("reviewer", prompt, signal);
    into.push({ prompt, turn });
    signal.throwIfAborted();
    say(turn.error ? `the reviewer failed: ${turn.error.message}` : `reviewer: ${turn.said.split("\n", 1)[0]}`);
    return turn.error ? undefined : turn.said.slice(0, 4000);
  }

  #prompt(advice: string | undefined): string {
    const { hidden, baseline, context, rounds } = this.loop;
    const last = this.#standing;
    const snapshot = withoutFiles(this.#files(), hidden);
    const result = last?.result ?? baseline;
    if (this.#mode === "plain") return plainPrompt(snapshot);
    const isRepair = jobOf(this.loop.snapshot) === "repair";
    if (this.#mode === "text")
      return textPrompt({ snapshot, context, isRepair, result, refusals: last?.refusals, advice });
    if (!last) return firstPrompt(snapshot, baseline, advice);
    if (last.objection) return objectionPrompt(last.objection);
    const earlier = rounds.findLast((round) => round !== last && round.sample === last.sample);
    return nextPrompt(snapshot, { ...last, result, advice, hasChanged: last.patch !== (earlier?.patch ?? "") });
  }

  #files(): TaskSnapshot {
    return withEdits(this.loop.snapshot, this.#standing?.edits ?? new Map());
  }

  /** The model's turn, and the files after it. Code in a reply counts unless a tool has changed a file. */
  async #work(prompt: string): Promise<Pick<Round, "turn" | "refusals" | "wasInWords" | keyof Collected>> {
    const { snapshot, worker, signal, context, seed, rounds } = this.loop;
    const hasTools = this.#mode === "tools";
    const question = {
      text: prompt,
      // In every round, or the server would lose them from its cache.
      examples: this.#mode === "text" ? examplesFor(snapshot) : undefined,
      maxTokens: Math.floor(context / 4),
      seed: seed === undefined ? undefined : seed + rounds.length,
      temperature: rounds.some(({ mode, sample }) => mode === "text" && sample < this.#sample)
        ? FRESH_TEMPERATURE
        : this.loop.temperature,
    };
    const turn = await (hasTools ? worker.ask("lab", prompt, signal) : worker.tell(question, signal));
    const collected = await worker.collect();
    if (patchOf(snapshot, collected.edits) !== (this.#standing?.patch ?? ""))
      return { turn, ...collected, refusals: [] };
    const { files, refusals } = editsIn(turn.said, this.#files());
    if (files.size === 0) return { turn, ...collected, refusals };
    await worker.write(files);
    if (hasTools)
      turn.repairs.push({ kind: "code-in-reply", detail: `took ${[...files.keys()].join(", ")} from the reply` });
    const { edits } = await worker.collect();
    return { turn, edits, restored: collected.restored, refusals, wasInWords: hasTools || undefined };
  }

  async #play(prompt: string, reviews: Round["reviews"]): Promise<Round> {
    const { loop } = this;
    const { snapshot, rounds, signal, say } = loop;
    const started = Date.now();
    const number = rounds.length + 1;
    say(`round ${number} of ${loop.maxRounds}`);
    const work = await this.#work(prompt);
    const patch = patchOf(snapshot, work.edits);
    const known = patch ? rounds.find((round) => round.patch === patch) : { result: loop.baseline, isConfirmed: true };
    const judged = { result: known?.result, isConfirmed: known?.isConfirmed ?? false };
    const course = { number, mode: this.#mode, sample: this.#sample };
    const round: Round = { ...course, prompt, ...work, patch, ...judged, reviews, seconds: 0 };
    const save = () => {
      round.seconds = (Date.now() - started) / 1000;
      return loop.save();
    };
    rounds.push(round);
    this.#standing = round;
    await save();
    this.#requireAnswer(round);
    signal.throwIfAborted();
    const { turn } = round;
    if (turn.cut) say(`  cut short: ${turn.cut === "loop" ? "it repeats itself" : "too many steps"}`);
    if (round.restored.length > 0) say(`  put back: ${round.restored.slice(0, 10).join(", ")}`);
    for (const text of [...(turn.error ? [turn.error.message] : []), ...round.refusals.slice(0, 3)]) say(`  ${text}`);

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
    return round;
  }

  /** An error ends the attempt, unless the model's own words caused it and there is still a way on. */
  #requireAnswer({ turn: { error, steps, cut }, mode, number }: Round): void {
    const { rounds, mayFallBack, maxRounds } = this.loop;
    if (!error && steps === 0 && !cut) throw new AirlabError("The model gave no answer.", "Check the model server.");
    if (!error) return;
    const hasAnswered = rounds.some(({ turn }) => turn.steps > 0);
    const mayGoOn =
      mode === "tools" && mayFallBack
        ? OF_TOOLS.test(error.message) && (hasAnswered || number < maxRounds)
        : error.message.includes(BROKEN) && hasAnswered && !rounds.at(-2)?.turn.error;
    if (!mayGoOn) throw errorOf(error);
  }
}
