import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { HAND_OFF_FILE, type HandOff, OUTSIDE_SIMULATORS, type OutsideName } from "../../../shared/check/hand-off.ts";
import type { CheckResult } from "../../../shared/check/result.ts";
import { badInput } from "../../../shared/error.ts";
import { hashOf } from "../../../shared/system/hash.ts";
import { isFolder, RESULTS_MARK } from "../../../shared/task/paths.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import { printable } from "../../../shared/text/printable.ts";
import type { Job } from "../../job.ts";
import { Exposure } from "../../lab/approval/exposure.ts";
import type { Site } from "../../lab/site.ts";
import { realPathOf } from "../../system/real-path.ts";
import { ResultsFolder } from "../results/folder.ts";
import { type CheckOptions, check } from "./check.ts";
import { readReturned } from "./returned-logs.ts";

const OWN_NAMES = [HAND_OFF_FILE, RESULTS_MARK, "run.sh", "plans", "sources", "files", "libraries"];

/** Writes a folder from which a simulator outside the lab runs the task. It is whole or absent. */
export async function emitTask(
  job: Job,
  site: Site,
  snapshot: TaskSnapshot,
  given: string,
  { simulator, test, seed, fresh }: Pick<CheckOptions, "test" | "seed" | "fresh"> & { simulator?: OutsideName } = {},
): Promise<CheckResult> {
  if (snapshot.task.cocotb.length > 0)
    throw badInput("A cocotb testbench cannot be handed off.", "Run it with cocotb's own makefiles.");
  const path = outOfReach(job, given);
  // An earlier hand-off is replaced, but not its results, nor anything else.
  const names = isFolder(path) ? readdirSync(path) : [];
  const foreign = names.find((name) => !names.includes(HAND_OFF_FILE) || !OWN_NAMES.includes(name));
  if (foreign !== undefined || (existsSync(path) && !isFolder(path)))
    throw badInput(printable(`${given} ${foreign ? `holds "${foreign}"` : "is a file"}.`), "Give --emit a new folder.");

  const files = Object.fromEntries([...snapshot.files].map(([name, bytes]) => [name, hashOf(bytes)]));
  const record: HandOff = { format: 1, secret: randomBytes(10).toString("hex"), test, seed, files };
  mkdirSync(dirname(path), { recursive: true });
  const scratch = mkdtempSync(join(dirname(path), ".airlab-"));
  try {
    const draft = new ResultsFolder(join(scratch, "new"));
    const handOff = { ...record, simulators: simulator ? [simulator] : [...OUTSIDE_SIMULATORS] };
    const result = await check(job, site, snapshot, { test, fresh, handOff, keep: (piece) => draft.keep(piece) });
    if (result.verdict !== "pass") return result;
    draft.write(HAND_OFF_FILE, `${JSON.stringify(record, null, 2)}\n`);
    draft.write(RESULTS_MARK, "");
    chmodSync(draft.pathOf("run.sh"), 0o755);
    if (existsSync(path)) renameSync(path, join(scratch, "old"));
    renameSync(draft.path, path);
    return { ...result, emitted: path };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The verdict on what came back. Logs of anything but this snapshot are refused. */
export async function checkResults(
  job: Job,
  site: Site,
  snapshot: TaskSnapshot,
  given: string,
  { simulator, ...options }: Pick<CheckOptions, "out" | "fresh"> & { simulator?: OutsideName } = {},
): Promise<CheckResult> {
  const handOff = await readReturned(given, simulator, (path) => outOfReach(job, path));
  return check(job, site, snapshot, { ...options, handOff });
}

/** The folder holds a script for the user to run, and the secret with which a log proves a pass. */
function outOfReach({ home }: Job, given: string): string {
  const [workspace] = new Exposure(home).of(given);
  if (!workspace) return realPathOf(given);
  throw badInput(
    printable(`A lab can write ${workspace}, so it could change the run script in ${given}, or make up the logs.`),
    "Keep the hand-off outside every workspace and team folder.",
  );
}
