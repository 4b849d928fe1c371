import * as z from "zod";

const error = "Write cpu or nvidia. For any other GPU, run the model outside the lab: see docs/relay.md.";

/** lab.yaml's `device`. `cpu` is the same as leaving it out, for the lock too. */
export const deviceSchema = z
  .string({ error })
  .toLowerCase()
  .pipe(z.enum(["cpu", "nvidia"], { error }))
  .transform((device) => (device === "nvidia" ? device : undefined))
  .optional();
