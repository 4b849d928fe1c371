import { hostname } from "node:os";
import { basename } from "node:path";
import { containerBox } from "./engine/container-box.ts";
import { type LabRecord, labRecordSchema } from "./lab-record.ts";
import type { LaunchedLab } from "./launch.ts";
import { readTraffic } from "./traffic/client.ts";

const EVERY_MS = 60_000;

export function whereThisRuns(
  { SLURMD_NODENAME, SLURM_ARRAY_JOB_ID, SLURM_ARRAY_TASK_ID } = process.env,
): Pick<LabRecord, "node" | "job"> {
  return {
    node: SLURMD_NODENAME ?? hostname(),
    job: SLURM_ARRAY_JOB_ID && `${SLURM_ARRAY_JOB_ID}_${SLURM_ARRAY_TASK_ID}`,
  };
}

/** Tells `witness` of a lab's seal before the work, and of its attempts during and after it. */
export async function witnessed<T>(
  lab: LaunchedLab,
  witness: (record: LabRecord) => void,
  work: () => Promise<T>,
): Promise<T> {
  const known = { id: basename(lab.spool), ...whereThisRuns(), seal: lab.sealed };
  // The work may have been stopped, which stops the lab's own boxes too.
  const sentinel = containerBox(lab.containers.sentinel, new AbortController().signal);
  const look = async (isLast: boolean): Promise<void> => {
    const seen = await readTraffic(sentinel).catch(() => undefined);
    if (!seen) return;
    const missedNone = seen.faults.length === 0 && seen.logged >= seen.counted && seen.unrouted === 0;
    witness(labRecordSchema.parse({ ...known, attempts: seen.attempts, isComplete: isLast && missedNone }));
  };
  witness(labRecordSchema.parse({ ...known, attempts: [], isComplete: false }));
  let looking = Promise.resolve();
  const timer = setInterval(() => (looking = look(false).catch(() => {})), EVERY_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    await looking;
    await look(true);
  }
}
