import { realpath } from "node:fs/promises";
import { withUmask } from "../../src/host/lab/account.ts";
import type { RunningLab } from "../../src/host/lab/containers.ts";
import { attach } from "../../src/host/lab/engine/attach.ts";
import { withGitIdentity } from "../../src/host/lab/git-identity.ts";
import { collectEvents } from "../../src/host/lab/journal/collect.ts";
import { readEntries, readMark } from "../../src/host/lab/journal/segments.ts";
import { ensureLab, pathInside } from "../../src/host/lab/lasting.ts";
import { reportChanges } from "../../src/host/lab/retire.ts";
import { readTraffic } from "../../src/host/lab/traffic/client.ts";
import type { Call, CommandResult } from "./action.ts";
import { newsLines } from "./attempts.ts";

export interface WorkbenchUse {
  /** One command of perhaps many, so what follows it must be quick. `down` looks at everything. */
  isBrief?: boolean;
  before?(lab: RunningLab): Promise<void>;
}

/** Runs a command in the workbench, starting the lab if need be. Its exit code is the command's. */
export async function inWorkbench(
  { job, options, site }: Call<object>,
  command: string[],
  { isBrief, before }: WorkbenchUse = {},
): Promise<CommandResult> {
  const lab = await ensureLab(job, await site({ libraries: [] }), options.workspace);
  const here = options.workspace ? "/workspace" : pathInside(lab, await realpath("."));
  if (!here) job.progress({ type: "notice", text: `The lab sees ${lab.workspace}. To work here, add --workspace .` });
  await before?.(lab);
  const [started, { seq }] = [Date.now(), await readMark(job.home, "head")];
  try {
    const exitCode = await attach(
      lab.containers.workbench,
      withUmask(await withGitIdentity(command)),
      here ?? "/workspace",
      process,
      job.signal,
    );
    return { exitCode: exitCode < 0 ? 3 : exitCode };
  } finally {
    await reportChanges(job, lab.workspace, started, isBrief ? 1 : undefined);
    // This waits for what is still on its way to the sentinel.
    if (!isBrief) await readTraffic(lab.boxes.sentinel).catch(() => {});
    await collectEvents(job);
    const news = isBrief ? [] : newsLines(await readEntries(job.home, seq));
    if (news.length > 0) job.progress({ type: "notice", text: news.join("\n") });
  }
}
