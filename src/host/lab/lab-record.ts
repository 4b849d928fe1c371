import * as z from "zod";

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
