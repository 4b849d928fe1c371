import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { withUmask } from "../../src/host/lab/account.ts";
import type { RunningLab } from "../../src/host/lab/containers.ts";
import { attach } from "../../src/host/lab/engine/attach.ts";
import { gitIdentity } from "../../src/host/lab/git-identity.ts";
import { collectEvents } from "../../src/host/lab/journal/collect.ts";
import { readEntries, readMark } from "../../src/host/lab/journal/segments.ts";
import { ensureLab, pathInside } from "../../src/host/lab/lasting.ts";
import { reportChanges } from "../../src/host/lab/retire.ts";
import type { Site } from "../../src/host/lab/site.ts";
import { readTraffic } from "../../src/host/lab/traffic/client.ts";
import { hostFolders } from "../../src/host/work/code/host-folders.ts";
import { HOST_FOLDERS, LANGUAGE_SERVER } from "../../src/shared/agent/host-folders.ts";
import type { Call, CommandResult } from "./action.ts";
import { newsLines } from "./attempts.ts";

export interface WorkbenchUse {
  /** One command of perhaps many, so what follows it must be quick. `down` looks at everything. */
  isBrief?: boolean;
  before?(lab: RunningLab): Promise<void>;
}

/** Runs a command in the workbench, starting the lab if need be. Its exit code is the command's. */
export function inWorkbench(call: Call<object>, command: string[], use: WorkbenchUse = {}): Promise<CommandResult> {
  const identity = gitIdentity();
  return usingLab(call, use, async ({ site, lab, folder }) => {
    const typed = [".", call.options.workspace ?? "."].map((path) => resolve(process.env.PWD ?? ".", path));
    const forEditor =
      command[0] === LANGUAGE_SERVER
        ? ["env", `${HOST_FOLDERS}=${JSON.stringify(hostFolders(lab, site.lab, typed))}`]
        : [];
    const whole = withUmask([...(await identity), ...forEditor, ...command]);
    const exitCode = await attach(lab.containers.workbench, whole, folder, process, call.job.signal);
    return { exitCode: exitCode < 0 ? 3 : exitCode };
  });
}

/** Lends `work` the lab, and afterwards tells what it changed and tried. `folder` is the current one, as the lab has it. */
export async function usingLab(
  { job, options, site: open }: Call<object>,
  { isBrief, before }: WorkbenchUse,
  work: (place: { site: Site; lab: RunningLab; folder: string }) => Promise<CommandResult>,
): Promise<CommandResult> {
  const site = await open({ libraries: [] });
  const lab = await ensureLab(job, site, options.workspace);
  const here = options.workspace ? "/workspace" : pathInside(lab, await realpath("."));
  if (!here) job.progress({ type: "notice", text: `The lab sees ${lab.workspace}. To work here, add --workspace .` });
  await before?.(lab);
  const [started, { seq }] = [Date.now(), await readMark(job.home, "head")];
  try {
    return await work({ site, lab, folder: here ?? "/workspace" });
  } finally {
    await reportChanges(job, lab.workspace, started, isBrief ? 1 : undefined);
    // This waits for what is still on its way to the sentinel.
    if (!isBrief) await readTraffic(lab.boxes.sentinel).catch(() => {});
    await collectEvents(job);
    const news = isBrief ? [] : newsLines(await readEntries(job.home, seq));
    if (news.length > 0) job.progress({ type: "notice", text: news.join("\n") });
  }
}
