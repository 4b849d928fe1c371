import { randomUUID } from "node:crypto";
import { closeSync, openSync, writeFileSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import type { JudgeOptions } from "../../../shared/check/options.ts";
import type { CheckResult } from "../../../shared/check/result.ts";
import { type JudgeReply, toRequest } from "../../../shared/check/wire.ts";
import { AirlabError } from "../../../shared/error.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import type { Box } from "../../lab/engine/box.ts";

export interface InLabOptions extends Omit<JudgeOptions, "libraryFolder"> {
  /** For the judge's process. */
  env?: Record<string, string>;
}

/**
 * The verdict on a snapshot, from the judge in a workbench. The files go over standard input, so it does not matter
 * which folder that workbench has mounted. `waves` is a path on this machine.
 */
export async function checkInBox(
  workbench: Box,
  snapshot: TaskSnapshot,
  options: InLabOptions = {},
): Promise<CheckResult> {
  const { until, simulators, progress, signal, env } = options;
  const waves = options.waves && `/tmp/airlab-waves-${randomUUID()}.vcd`;
  const replies: JudgeReply[] = [];
  const decoder = new StringDecoder();
  let pending = "";
  const stop = (): void => {
    const pids = replies.flatMap((reply) => ("pid" in reply ? [`${reply.pid}`] : []));
    if (signal?.aborted && pids.length > 0) workbench.run(["sh", "-c", 'kill "$1"', "sh", ...pids]).catch(() => {});
  };

  signal?.addEventListener("abort", stop);
  const { exitCode, stderr } = await workbench
    .run(["node", "/opt/airlab/judge.mjs", "--serve"], {
      env,
      input: JSON.stringify(toRequest(snapshot, { until, simulators, waves })),
      onOutput(chunk, stream) {
        if (stream !== "stdout") return;
        const lines = (pending + decoder.write(chunk)).split("\n");
        pending = lines.pop() ?? "";
        for (const line of lines.filter((text) => text.startsWith("{"))) {
          const reply: JudgeReply = JSON.parse(line);
          if ("progress" in reply) progress?.(reply.progress);
          else replies.push(reply);
          if ("pid" in reply) stop();
        }
      },
    })
    .finally(() => signal?.removeEventListener("abort", stop));
  signal?.throwIfAborted();

  const last = replies.at(-1);
  if (last && "error" in last) throw new AirlabError(last.error.message, last.error.remedy, last.error.exitCode);
  if (!last || !("result" in last) || exitCode !== 0) {
    const remedy = "Check that the lab has enough memory, and that its images are current (`airlab build`).";
    throw new AirlabError(`The judge stopped with exit code ${exitCode}. ${stderr.trim().slice(-500)}`, remedy);
  }
  if (!last.result.waves || !options.waves) return last.result;
  await moveOut(workbench, last.result.waves, options.waves);
  return { ...last.result, waves: options.waves };
}

async function moveOut(workbench: Box, from: string, to: string): Promise<void> {
  const file = openSync(to, "w");
  const { exitCode } = await workbench
    .run(["sh", "-c", 'cat "$1" && rm "$1"', "sh", from], {
      onOutput: (chunk, stream) => stream === "stdout" && writeFileSync(file, chunk),
    })
    .finally(() => closeSync(file));
  if (exitCode !== 0) throw new AirlabError("The waveform could not be read from the lab.", "Run the check again.");
}
