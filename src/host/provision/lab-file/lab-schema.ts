import * as z from "zod";
import { permissionsSchema } from "../../../shared/policy/permissions.ts";
import { deviceSchema } from "./device.ts";
import { runKeys } from "./run-settings.ts";
import { serverSchema } from "./server.ts";
import { suppliedKeys } from "./supplied.ts";
import { targetKeys } from "./target.ts";

const version = (example: string) => {
  const error = `Write a version, such as ${example}.`;
  return z
    .string({ error })
    .regex(/^\d[\w.+-]{0,40}$/, { error })
    .default(example);
};

const packages = (pattern: RegExp, example: string) => {
  const error = `Write a list of package names, such as [${example}]. URLs, paths and other channels are not allowed.`;
  return z
    .array(z.string({ error }).max(200, { error }).regex(pattern, { error }), { error })
    .max(200, { error: "List at most 200 packages." })
    .default([]);
};

const section = (example: string) => ({ error: `Put its settings on indented lines below it, such as "${example}".` });
const git = { error: "Write read-only, or writable to let the lab change .git/hooks and .git/config." };
const tokens = { error: "Write a whole number of tokens from 2048 to 1048576, such as 32768." };

/** lab.yaml. Every setting has a default. */
export const labSchema = z.strictObject({
  format: z.coerce
    .number({ error: "Write format: 1." })
    .pipe(z.literal(1, { error: "This airlab reads format 1. A higher number needs a newer airlab." }))
    .default(1),
  context: z.coerce.number(tokens).int(tokens).min(2048, tokens).max(1048576, tokens).default(32768),
  device: deviceSchema,
  ...targetKeys,
  versions: z
    .strictObject(
      { verilator: version("5.052"), icarus: version("13"), opencode: version("1.19.5"), ollama: version("0.24.0") },
      section("verilator: 5.052"),
    )
    .prefault({}),
  packages: z
    .strictObject(
      {
        debian: packages(/^[a-z0-9][a-z0-9+.-]*[a-z0-9+](=[\w.+:~-]+)?$/i, "make, python3"),
        conda: packages(/^\w[\w.-]*( ?[=<>!~][\w.*=<>!~,+|]+)?$/, "yosys, gtkwave=3.3"),
        npm: packages(/^(@\w[\w.-]*\/)?\w[\w.-]*(@[\w^~<>=*][\w.^~<>=*+-]*)?$/, "yaml@2"),
        pip: packages(
          /^[a-z\d][\w.-]*(?<!\.(whl|gz|zip))(\[[\w,. -]+\])?( *(===?|[<>]=?|[!~]=) *[\w.*+!]+,?)*$/i,
          "cocotbext-axi, cocotb==1.9.2",
        ),
      },
      section("debian: [make]"),
    )
    .prefault({}),
  permissions: permissionsSchema.default({}),
  server: serverSchema.optional(),
  // The default is the same as leaving it out, for the lock too.
  git: z
    .string(git)
    .toLowerCase()
    .pipe(z.enum(["read-only", "writable"], git))
    .transform((mode) => (mode === "writable" ? mode : undefined))
    .optional(),
  ...suppliedKeys,
  ...runKeys,
});

export type LabConfig = z.output<typeof labSchema>;
