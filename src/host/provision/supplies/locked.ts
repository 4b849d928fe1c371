import * as z from "zod";
import { HASH_PATTERN } from "../../../shared/system/hash.ts";

/** The lock's entry for each supplied tool and library. It says what, and never where from. */
export const lockedSuppliesSchema = z.record(
  z.string().regex(/^(sukimasim|(tool|library):[\w.-]+)$/),
  z.object({
    /** The hash of the settings that pick its content. */
    request: z.string(),
    /** Its file in the store: the archive as it came, or a folder's own tar. */
    hash: z.string().regex(HASH_PATTERN),
  }),
);
export type LockedSupplies = z.output<typeof lockedSuppliesSchema>;
