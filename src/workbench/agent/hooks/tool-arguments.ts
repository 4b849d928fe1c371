import * as z from "zod";

/** A tool's arguments in the short form of policy/agents.yaml. A list holds the form of its items. */
export interface ArgumentForm {
  [name: string]: string | [ArgumentForm];
}
export const argumentForm: z.ZodType<ArgumentForm> = z.lazy(() =>
  z.record(z.string(), z.union([z.string(), z.tuple([argumentForm])])),
);

/** What OpenCode checks a call against. */
export interface OwnParameters {
  fields?: Record<string, { ast?: { context?: { isOptional?: boolean } } }>;
}

const bare = (name: string) => name.replace(/\?$/, "");

export function jsonSchemaOf(form: ArgumentForm): object {
  const properties = Object.entries(form).map(([name, value]) => {
    if (Array.isArray(value)) return [bare(name), { type: "array", items: jsonSchemaOf(value[0]) }];
    const [type, ...words] = value.split(" ");
    return [bare(name), { type, description: words.join(" ") || undefined }];
  });
  const required = Object.keys(form).filter((name) => name === bare(name));
  return { type: "object", properties: Object.fromEntries(properties), required };
}

/** Another version of OpenCode may want other arguments. Then its own schema stays. */
export function suits(form: ArgumentForm, { fields }: OwnParameters = {}): boolean {
  if (!fields) return false;
  const isCovered = Object.entries(fields).every(([name, { ast }]) => name in form || ast?.context?.isOptional);
  return isCovered && Object.keys(form).every((name) => bare(name) in fields);
}
