import { randomUUID } from "node:crypto";
import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import * as z from "zod";
import type { HandOffRequest } from "../../../shared/check/hand-off.ts";
import type { JudgeOptions } from "../../../shared/check/options.ts";
import type { CheckResult } from "../../../shared/check/result.ts";
import { type JudgeReply, toRequest } from "../../../shared/check/wire.ts";
import { AirlabError } from "../../../shared/error.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import type { Box, RunOptions } from "../../lab/engine/box.ts";
import { startJsonLines } from "../../lab/engine/json-lines.ts";

export interface InLabOptions extends Omit<JudgeOptions, "libraryFolder"> {
  /** For the judge's process. */
  env?: Record<string, string>;
  handOff?: HandOffRequest;
}

/** The lab cannot keep a simulation from writing the cache. */
export class NoLandlock extends AirlabError {
  constructor() {
    super("The lab has no Landlock.", "Add --fresh.");
  }
}

const JUDGE = ["node", "/opt/airlab/judge.mjs"];
const asReply = (value: unknown): JudgeReply => z.looseObject({}).parse(value) as JudgeReply;

/**
 * The verdict on a snapshot, from the judge in a workbench. The files go over standard input, so it does not matter
 * which folder that workbench has mounted. `waves` is a path on this machine.
 */
export async function checkInBox(
  workbench: Box,
  snapshot: TaskSnapshot,
  options: InLabOptions = {},
): Promise<CheckResult> {
  const { until, simulators, guardsCache, test, seed, coverage, keep } = options;
  const waves = options.waves && `/tmp/airlab-waves-${randomUUID()}${/\.fst$/i.test(options.waves) ? ".fst" : ".vcd"}`;
  const request = toRequest(snapshot, { until, simulators, waves, guardsCache, test, seed, coverage });
  const input = JSON.stringify({ ...request, keeps: Boolean(keep), handOff: options.handOff });
  const last = await askJudge(
    workbench,
    "--serve",
    { ...options, input },
    (reply) => "piece" in reply && keep?.(reply.piece),
  );
  const { result } = last as { result: CheckResult };
  if (!result.waves || !options.waves) return result;
  await moveOut(workbench, result.waves, options.waves);
  return { ...result, waves: options.waves };
}

/** Has the judge do one of its services, and returns its last word. `hear` gets all that it says. */
export async function askJudge(
  workbench: Box,
  service: "--serve" | "--regress" | "--merge",
  { input, env, progress, signal }: Pick<InLabOptions, "env" | "progress" | "signal"> & Pick<RunOptions, "input">,
  hear: (reply: JudgeReply) => void,
): Promise<JudgeReply> {
  const { messages, result } = startJsonLines(workbench, [...JUDGE, service], asReply, {
    env,
    input,
    isStreamed: true,
  });
  let pid: number | undefined;
  let last: JudgeReply | undefined;
  // An engine cannot signal a command that it started with exec.
  const stop = (): void => {
    if (pid) workbench.run(["sh", "-c", 'kill "$1"', "sh", `${pid}`]).catch(() => {});
  };

  signal?.addEventListener("abort", stop);
  try {
    for await (const reply of messages) {
      if ("progress" in reply) progress?.(reply.progress);
      else last = reply;
      if ("pid" in reply) pid = reply.pid;
      if ("pid" in reply && signal?.aborted) stop();
      hear(reply);
    }
  } catch (error) {
    stop();
    throw error;
  } finally {
    signal?.removeEventListener("abort", stop);
  }
  const { exitCode, stderr } = await result;
  signal?.throwIfAborted();

  if (last && "noLandlock" in last) throw new NoLandlock();
  if (last && "error" in last) throw new AirlabError(last.error.message, last.error.remedy, last.error.exitCode);
  if (last && (service === "--serve" ? "result" : "done") in last && exitCode === 0) return last;
  const remedy = "Check that the lab has enough memory, and that its images are current (`airlab build`).";
  throw new AirlabError(`The judge stopped with exit code ${exitCode}. ${stderr.trim().slice(-500)}`, remedy);
}

/** It replaces `to`, and never writes through it: in a workspace, that could be a link that the lab made. */
async function moveOut(workbench: Box, from: string, to: string): Promise<void> {
  const draft = `${to}.${randomUUID()}.tmp`;
  const file = openSync(draft, "wx");
  try {
    const { exitCode } = await workbench.run(["sh", "-c", 'cat "$1" && rm "$1"', "sh", from], {
      onOutput: (chunk, stream) => stream === "stdout" && writeFileSync(file, chunk),
    });
    if (exitCode !== 0) throw new AirlabError("The waveform could not be read from the lab.", "Run the check again.");
    renameSync(draft, to);
  } finally {
    closeSync(file);
    rmSync(draft, { force: true });
  }
}
