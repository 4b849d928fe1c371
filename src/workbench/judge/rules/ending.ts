import { type Basis, type Diagnostic, finding, type Place } from "../../../shared/check/result.ts";
import type { Task } from "../../../shared/task/schema.ts";
import type { RunExit } from "../bench/exits.ts";
import type { Survey } from "../bench/survey.ts";
import type { Thread } from "../bench/threads.ts";
import type { Checkpoint } from "../instrument/program.ts";
import type { Footprints } from "../run/footprints.ts";
import type { Transcript } from "../run/transcript.ts";
import { lineage } from "../source/statements.ts";

export interface Finish {
  checkpoint: Checkpoint;
  time: string;
}

/** Why a run did not end as its author meant. */
export interface BadEnding {
  verdict: "fail" | "timeout" | "no-finish";
  diagnostic: Diagnostic;
  /** The sources can be read both ways, so the task's `pass` decides. */
  isDoubtful?: boolean;
}

const RANKS: RunExit["thread"][] = ["timer", "stimulus", "sequence"];
const rankOf = ({ thread }: RunExit): number => RANKS.indexOf(thread);
const at = ({ file, line }: Place): string => `${file}:${line}`;
const placeOnly = ({ file, line, column }: Place): Place => ({ file, line, column });
const STUCK = "Look for a clock that stops, or a wait for something that never happens.";

/** The exit that was taken, and then the calls that led to it. */
export function exitChain({ exits }: Survey, { calls }: Footprints, { token }: Checkpoint): RunExit[] {
  const made = [...calls].flatMap((index) => exits[index] ?? []);
  const chain = exits.filter(({ statement }) => statement.keyword === token);
  for (const { statement, isRelay } of chain) {
    const isCaller = (call: RunExit): boolean =>
      call.statement.own.some(({ text }) => text === statement.procedure.name);
    const caller = isRelay && made.findLast((call) => isCaller(call) && !chain.includes(call));
    if (caller) chain.push(caller);
  }
  return chain;
}

export function describeEnding(finish?: Finish): Basis["ending"] {
  return finish
    ? { by: finish.checkpoint.name, ...placeOnly(finish.checkpoint), time: finish.time }
    : { by: "completion" };
}

/** Undefined if the run ended well. */
export function badEnding(task: Task, survey: Survey, transcript: Transcript, finish?: Finish): BadEnding | undefined {
  const { footprints } = transcript;
  const found =
    (finish ? badFinish(task, survey, footprints, finish) : badStandstill(task, survey, footprints)) ??
    (task.finish ? undefined : abandonedBranch(survey, footprints));
  // What a final block prints, it prints however the run ended.
  return found?.isDoubtful && transcript.passSeen === "running" ? undefined : found;
}

function badFinish(
  task: Task,
  survey: Survey,
  footprints: Footprints,
  { checkpoint, time }: Finish,
): BadEnding | undefined {
  const chain = exitChain(survey, footprints, checkpoint);
  const [inner, outer] = [chain[0], chain.at(-1)];
  const settle = `If this is how a good run ends, set \`finish: ${at(outer ?? checkpoint)}\``;
  const bad = (verdict: BadEnding["verdict"], code: string, text: string, isDoubtful = false): BadEnding => {
    const look = verdict === "timeout" ? `${STUCK} ` : "";
    const hint = task.finish
      ? undefined
      : `${look}${settle}${isDoubtful ? ", or name its last line with `pass`" : ""}.`;
    const more = { ...placeOnly(outer ?? checkpoint), confidence: "medium", hint } as const;
    return { verdict, isDoubtful, diagnostic: finding(code, `${text} (time ${time})`, more) };
  };
  const isStop = checkpoint.name === "$stop";
  const failed = (): BadEnding =>
    bad("fail", isStop ? "stopped" : "failed-finish", `The run was ended by ${checkpoint.name}, after a failed check`);

  if (task.finish) {
    const named = [checkpoint, ...chain].findIndex((place) => at(place) === at(task.finish ?? {}));
    if (named < 0) return bad("fail", "wrong-finish", `The run ended here, not at ${at(task.finish)}`);
    // To name a call is not to accept each way in which its task can end.
    return chain.slice(0, Math.max(0, named - 1)).some(({ sense }) => sense === "failed") ? failed() : undefined;
  }
  if (!inner || !outer) return isStop ? failed() : undefined;
  if (chain.some(({ sense }) => sense === "failed")) return failed();

  const rivals = rivalsOf(survey, footprints).filter((exit) => !chain.includes(exit));
  const unfinished = unfinishedThreads(survey, footprints);
  const isOwn = (thread: Thread): boolean => lineage(outer.statement).includes(thread.statement);
  if (inner.isPause) return bad("fail", "stopped", "The run was paused by $stop, with more to do", true);
  if (isStop && inner.sense === "unclear" && (rivals.length > 0 || unfinished.length > 0 || inner.isRelay))
    return bad("fail", "stopped", "The run was ended by $stop, under a condition", true);

  const overtaken = rivals.find((rival) => isOvertaken(outer, rival));
  const isTimer =
    outer.sense === "timer" || (outer.sense === "plain" && (outer.thread !== "sequence" || outer.followsRace));
  if (overtaken) {
    const isClear = isTimer && outer.thread === "timer" && /^(plain|good)$/.test(overtaken.sense);
    const text = `before the testbench came to its end at ${at(overtaken)}`;
    return isTimer
      ? bad("timeout", "watchdog", `A timer ended the run ${text}`, !isClear)
      : bad("fail", "early-finish", `The run ended here, ${text}`, true);
  }
  const stranded = unfinished.find((thread) => {
    if (isTimer)
      return !isOwn(thread) && (hasChecksLeft(thread, footprints) || (thread.mayHang && thread.checks.length > 0));
    return /^(unclear|setup)$/.test(outer.sense) && hasChecksLeft(thread, footprints);
  });
  if (!stranded) return undefined;
  const text = `before the block at ${at(stranded)} had made its checks`;
  return isTimer
    ? bad("timeout", "watchdog", `A timer ended the run ${text}`, true)
    : bad("fail", "early-finish", `The run ended here, ${text}`, true);
}

/** A branch of a fork was left waiting for the design, and the testbench went on as if nothing had happened. */
function abandonedBranch(survey: Survey, footprints: Footprints): BadEnding | undefined {
  const deadline = survey.threads.find((_, index) => footprints.missed.has(index));
  const stuck = unfinishedThreads(survey, footprints).find(
    ({ statement, mayHang, checks }) =>
      statement.parent?.own[0]?.text === "join_none" &&
      mayHang &&
      checks.length > 0 &&
      !checks.some((index) => footprints.checks.has(index)),
  );
  const [thread, text] = deadline
    ? [deadline, "This timer ran out before the other branches of its fork were done."]
    : [stuck, "This branch was still waiting to make its first check when the run ended."];
  const hint = `${STUCK} If a good run does this too, name its last line with \`pass\`, or its ending with \`finish\`.`;
  return (
    thread && {
      verdict: "timeout",
      isDoubtful: true,
      diagnostic: finding("watchdog", text, { ...placeOnly(thread), hint, confidence: "medium" }),
    }
  );
}

/** The run took one exit, where its author would rather have seen the other. */
function isOvertaken(taken: RunExit, rival: RunExit): boolean {
  const isSameProcedure = taken.statement.procedure === rival.statement.procedure;
  if (taken.sense === "good" || taken.sense === "input")
    return rival.sense === "plain" && rival.thread === "sequence" && !isSameProcedure;
  if (taken.sense === "plain") {
    if (rival.sense === "plain") return rankOf(rival) > rankOf(taken) && !(isSameProcedure && isLater(rival, taken));
    if (rival.sense === "good") return taken.thread !== "sequence" || isSameProcedure;
    return taken.thread === "timer" && rival.statement.keyword.text !== "$stop";
  }
  if (rival.sense === "plain") return rival.thread !== "timer";
  return rival.sense === "good" || (taken.sense === "timer" && rival.sense === "unclear");
}

/** Dead code after an exit, in the same thread. */
const isLater = (rival: RunExit, taken: RunExit): boolean =>
  !lineage(taken.statement).some(({ kind }) => kind === "fork") && rival.statement.first > taken.statement.first;

/** The other ways in which a good run could have ended. */
function rivalsOf({ exits, threads }: Survey, footprints: Footprints): RunExit[] {
  const unstarted = new Set(
    threads
      .filter((thread, index) => thread.isInitial && !footprints.threads.has(index))
      .map(({ statement }) => statement.procedure),
  );
  return exits.filter(
    ({ sense, isRelay, isOptional, isPause, isCalled, statement }) =>
      !/^(failed|setup)$/.test(sense) &&
      isCalled &&
      !isRelay &&
      !isOptional &&
      !isPause &&
      !unstarted.has(statement.procedure),
  );
}

const unfinishedThreads = ({ threads }: Survey, footprints: Footprints): Thread[] =>
  threads.filter((_, index) => (footprints.threads.get(index) ?? 0) > 0);

const hasChecksLeft = ({ checks }: Thread, footprints: Footprints): boolean =>
  checks.some((index) => !footprints.checks.has(index));

/** The simulator had nothing left to do. */
function badStandstill(task: Task, survey: Survey, footprints: Footprints): BadEnding | undefined {
  const bad = (what: string, place: Place, isDoubtful: boolean): BadEnding => {
    const hint = isDoubtful ? `${STUCK} If a good run ends this way, name its last line with \`pass\`.` : STUCK;
    const message = `The run had nothing left to do before ${what}.`;
    return {
      verdict: "no-finish",
      isDoubtful,
      diagnostic: finding("no-finish", message, { ...placeOnly(place), hint }),
    };
  };
  if (task.finish) return bad(`the testbench reached ${at(task.finish)}`, {}, false);
  const rivals = rivalsOf(survey, footprints);
  const missed =
    rivals.find(({ sense, thread }) => sense === "plain" && thread !== "timer") ??
    rivals.find(({ sense }) => sense === "good");
  if (missed) return bad(`the testbench reached its ${missed.statement.keyword.text}`, missed, missed.sense === "good");
  const stuck = unfinishedThreads(survey, footprints).find(
    (thread) => thread.isInitial || hasChecksLeft(thread, footprints),
  );
  if (stuck) return bad("this block had completed", stuck, true);
  return footprints.threads.size > 0 ? undefined : bad("the testbench reached an end", {}, false);
}
