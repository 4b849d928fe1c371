import type { z } from "zod";
import { badInput, messageOf } from "../../shared/error.ts";
import { printable } from "../../shared/text/printable.ts";

/** Parses JSON that airlab itself stored, whose `format` field is the version that `schema` expects. */
export function parseStored<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  file: string,
  remedy: string,
): z.output<Schema> {
  const damaged = (cause: string) => badInput(`${file} is damaged: ${printable(cause)}`, remedy);
  let data: { format?: unknown } | null;
  try {
    data = JSON.parse(text);
  } catch (error) {
    throw damaged(messageOf(error));
  }
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  if (typeof data?.format === "number" && result.error.issues.some(({ path }) => path.join() === "format")) {
    throw badInput(`${file} has format ${data.format}, which this airlab does not read.`, "Use a newer airlab.");
  }
  const [issue] = result.error.issues;
  throw damaged(`${issue?.path.join(".")}: ${issue?.message}`);
}
