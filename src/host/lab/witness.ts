import { hostname } from "node:os";
import { basename } from "node:path";
import * as z from "zod";
import { containerBox } from "./engine/container-box.ts";
import type { LaunchedLab } from "./launch.ts";
import { readTraffic } from "./traffic/client.ts";

const attempt = z.object({
  protocol: z.string(),
  count: z.number(),
  ...{ host: z.string().optional(), address: z.string().optional(), port: z.number().optional() },
  process: z.string().optional(),
});

/** What was seen of one lab. A later record with the same id replaces it. */
export const labRecordSchema = z.object({
  id: z.string(),
  node: z.string(),
  /** Slurm's name for it. */
  job: z.string().optional(),
  seal: z.array(z.object({ id: z.string(), title: z.string(), ok: z.boolean(), detail: z.string() })),
  attempts: z.array(attempt),
  /** Its sentinel was asked after the work. Otherwise later attempts may be missing. */
  isComplete: z.boolean(),
  /** Why the job could not do its work. */
  error: z.string().optional(),
});
export type LabRecord = z.output<typeof labRecordSchema>;

/** All the labs of one machine. */
export interface NodeRecord extends Pick<LabRecord, "node" | "seal" | "attempts"> {
  jobs: string[];
  labs: number;
  /** Labs that were not seen to their end. */
  lost: number;
  errors: string[];
}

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

export function nodesOf(records: LabRecord[]): NodeRecord[] {
  const labs = [...new Map(records.map((record) => [record.id, record])).values()];
  return [...new Set(labs.map(({ node }) => node))].sort().map((node) => {
    const own = labs.filter((lab) => lab.node === node);
    const started = own.filter(({ error }) => !error);
    return {
      node,
      jobs: [...new Set(own.flatMap(({ job }) => job ?? []))],
      labs: started.length,
      seal: (own.find(({ seal }) => seal.some(({ ok }) => !ok)) ?? started.at(-1))?.seal ?? [],
      attempts: own.flatMap(({ attempts }) => attempts),
      lost: started.filter(({ isComplete }) => !isComplete).length,
      errors: [...new Set(own.flatMap(({ error }) => error ?? []))],
    };
  });
}
