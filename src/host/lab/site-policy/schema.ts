import * as z from "zod";
import { labSchema } from "../../provision/lab-file/lab-schema.ts";
import { baseUrl } from "../../provision/lab-file/server.ts";
import { KEY_LINE } from "../../transfer/bundle/trust.ts";

const SERVERS = "Write any, none, or a list of addresses, such as [http://127.0.0.1:11434].";
const MOUNTS = "Write any, none, or a list of folders by their full paths, such as [/proj/ip, /opt/pdk].";
const KEYS = "Write a list of public keys, each as the line in its .pub file.";
const RETIRED = "Write a list of public keys, or of their fingerprints, such as SHA256:...";

const choice = <const Words extends [string, string]>(...words: Words) => {
  const error = `Write ${words.join(" or ")}.`;
  return z
    .string({ error })
    .toLowerCase()
    .pipe(z.enum(words, { error }))
    .default(words[0] as never);
};

/** A site policy. Each key only forbids. */
export const policySchema = z.strictObject({
  format: labSchema.shape.format,
  servers: z
    .union(
      [
        z.string().regex(/^(any|none)$/i, SERVERS),
        z.array(z.string({ error: SERVERS }).refine(baseUrl, { error: SERVERS })),
      ],
      { error: SERVERS },
    )
    .default("any"),
  mounts: z
    .union([z.string().regex(/^(any|none)$/i, MOUNTS), z.array(z.string({ error: MOUNTS }).regex(/^\//, MOUNTS))], {
      error: MOUNTS,
    })
    .default("any"),
  labs: choice("any", "installed"),
  web: choice("allowed", "forbidden"),
  signatures: choice("optional", "required"),
  keys: z.array(z.string({ error: KEYS }).trim().regex(KEY_LINE, KEYS), { error: KEYS }).optional(),
  retired: z
    .array(
      z
        .string({ error: RETIRED })
        .trim()
        .refine((key) => KEY_LINE.test(key) || /^SHA256:[A-Za-z0-9+/]{43}$/.test(key), RETIRED),
      { error: RETIRED },
    )
    .default([]),
  syslog: z.boolean({ error: "Write true or false." }).default(false),
});

export type SitePolicy = z.output<typeof policySchema> & { file: string };
