import { setTimeout as sleep } from "node:timers/promises";
import type { Step } from "../evidence.ts";
import type { Job } from "../job.ts";
import { withUmask } from "../lab/account.ts";
import type { Boxes, RunOptions } from "../lab/engine/box.ts";
import { readNamespace } from "../lab/traffic/client.ts";

export interface ExecWorkload {
  line: string;
  timeoutMs: number;
  soakMs: number;
  onOutput?: RunOptions["onOutput"];
}

const STRAGGLERS_WITHIN_MS = 30_000;

/** One shell line as the workload. What it leaves running is waited for, since that may speak later. */
export async function runLine(
  job: Job,
  boxes: Boxes,
  { line, timeoutMs, soakMs, onOutput }: ExecWorkload,
): Promise<Step[]> {
  const before = new Set((await readNamespace(boxes.sentinel)).processes.map(({ pid }) => pid));
  const started = Date.now();
  const { exitCode, timedOut } = await boxes.workbench.run(withUmask(["sh", "-c", line]), { timeoutMs, onOutput });
  const ran: Step = {
    id: "exec",
    title: "The command ran",
    ok: exitCode === 0,
    detail: timedOut ? `It was still running after ${timeoutMs / 1000} s.` : `It exited with ${exitCode}.`,
    ...(exitCode !== 0 && {
      remedy: timedOut ? "Raise --timeout." : "A program that fails is quiet too. Make the line succeed.",
    }),
    started,
    ended: Date.now(),
  };

  await sleep(soakMs, undefined, { signal: job.signal });
  const deadline = Date.now() + (timedOut ? 0 : STRAGGLERS_WITHIN_MS);
  const findLeft = async () =>
    (await readNamespace(boxes.sentinel)).processes.filter(
      ({ pid, container }) => !before.has(pid) && !["sentinel", "ollama"].includes(container),
    );
  let left = await findLeft();
  // The sentinel stamps a packet a moment late. With nothing left running, that can only be the command's own.
  if (left.length === 0 && soakMs === 0) ran.ended = Date.now();
  while (left.length > 0 && Date.now() < deadline) {
    await sleep(500, undefined, { signal: job.signal });
    left = await findLeft();
  }
  const names = left.slice(0, 5).map(({ command }) => command.slice(0, 100));
  const ended: Step = {
    id: "children",
    title: "All that it started came to an end",
    ok: left.length === 0,
    detail: left.length === 0 ? "No process was left." : `Still running, and then stopped: ${names.join("; ")}.`,
    ...(left.length > 0 && { remedy: "End them in the line itself, or give them time with --soak." }),
    started: ran.ended,
    ended: Date.now(),
  };
  return [ran, ended];
}
