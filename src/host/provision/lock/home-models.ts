import * as z from "zod";
import { ifPresent, readText } from "../../../shared/system/files.ts";
import { parseStored } from "../../text/stored-json.ts";
import { type LockedModel, lockedModelSchema } from "./locked-model.ts";

const schema = z.object({ format: z.literal(1), models: z.array(lockedModelSchema) });

/** The models of the built-in lab. Its lock is part of the package, so they are locked in the user's home. */
export async function readHomeLock(file: string): Promise<LockedModel[]> {
  const text = await ifPresent(readText(file));
  if (text === undefined) return [];
  return parseStored(text, schema, file, "Delete it, and run `airlab model add NAME` for each model.").models;
}
