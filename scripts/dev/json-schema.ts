import * as z from "zod";

/**
 * What an editor should accept in a file that `parseYaml` reads with `schema`. That reader takes a number for text,
 * and an empty value for none. Each key is described by the last cell of its row in `manual`.
 */
export function jsonSchemaOf(schema: z.ZodType, title: string, manual: string): string {
  const rows = [...manual.matchAll(/^\| (`.*?`) *\|(?:.*\|)? *(.*?) *\|$/gm)];
  const json = z.toJSONSchema(schema, {
    target: "draft-7",
    io: "input",
    unrepresentable: "any",
    override({ jsonSchema, zodSchema, path }) {
      const key = path.filter((part) => part !== "properties").join(".");
      const description = rows.find(([, keys]) => keys?.includes(`\`${key}\``))?.[2];
      if (description) jsonSchema.description = description.replace(/\[([^[\]]*)\]\((.*?)\)/g, "docs/$2");
      const { def } = zodSchema._zod;
      if (def.type === "pipe" && def.out instanceof z.ZodEnum) jsonSchema.enum = def.out.options;
      if (!jsonSchema.type || path.length === 0) return;
      const types = new Set<string>([jsonSchema.type].flat());
      // A list may be written as its one item, and sukimasim's section as its path.
      if (zodSchema instanceof z.ZodPipe && (types.has("array") || types.has("object"))) types.add("string");
      if (types.has("string")) types.add("number");
      Object.assign(jsonSchema, { type: [...types.add("null")] });
    },
  });
  return `${JSON.stringify({ ...json, title }, null, 2)}\n`;
}
