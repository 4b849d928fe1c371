import { realpath } from "node:fs/promises";
import type { RunningLab } from "../../src/host/lab/containers.ts";
import { attach } from "../../src/host/lab/engine/attach.ts";
import { ensureLab, pathInside } from "../../src/host/lab/lasting.ts";
import type { Call, CommandResult } from "./action.ts";

/** Runs a command in the workbench, starting the lab if need be. Its exit code is the command's. */
export async function inWorkbench(
  { job, options, site }: Call<object>,
  command: string[],
  before?: (lab: RunningLab) => Promise<void>,
): Promise<CommandResult> {
  const lab = await ensureLab(job, await site(), options.workspace);
  const here = options.workspace ? "/workspace" : pathInside(lab, await realpath("."));
  if (!here) job.progress({ type: "notice", text: `The lab sees ${lab.workspace}. To work here, add --workspace .` });
  await before?.(lab);
  const exitCode = await attach(lab.containers.workbench, command, here ?? "/workspace", process, job.signal);
  return { exitCode: exitCode < 0 ? 3 : exitCode };
}
