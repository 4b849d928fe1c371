import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import * as z from "zod";
import { printable } from "../../../shared/text/printable.ts";
import { memoryIn } from "../../text/bytes.ts";

const MAX_MOUNTS = 50;
const LEAST_MEMORY = 256 * 2 ** 20;

const folders = {
  error: "Write a list of folders or files, such as [/proj/ip, ../pdk]. Each is read-only, at its own path.",
};
const documents = { error: "Write a list of files or folders on this machine, such as [../specs, ../uvm-core]." };
const memory = { error: "Write a size of at least 256MB with its unit, such as 16GB." };
const cpus = { error: "Write a number of processors from 0.1 to 4096, such as 4." };

const pathList = (error: { error: string }) =>
  z
    .array(
      z
        .string(error)
        .regex(/^(?!~[^/])[^:]{1,4000}$/, error)
        .refine((path) => printable(path) === path, error),
      error,
    )
    .max(MAX_MOUNTS, { error: `List at most ${MAX_MOUNTS}, or a folder that holds them.` })
    .optional();

/** lab.yaml's keys that change how the lab runs, and nothing that is fetched or built. */
export const runKeys = {
  mounts: pathList(folders),
  references: pathList(documents),
  limits: z
    .strictObject(
      {
        memory: z
          .string(memory)
          .transform(memoryIn)
          .pipe(z.number().min(LEAST_MEMORY, memory).max(Number.MAX_SAFE_INTEGER, memory))
          .optional(),
        cpus: z.coerce.number(cpus).min(0.1, cpus).max(4096, cpus).optional(),
      },
      { error: 'Put its settings on indented lines below it, such as "memory: 16GB".' },
    )
    .optional(),
};

export type LabLimits = NonNullable<z.output<typeof runKeys.limits>>;

/** A path as a settings file has it: from that file's folder, or from the user's home after ~. */
export function pathFrom(file: string, typed: string): string {
  return resolve(dirname(file), typed.replace(/^~(?=\/|$)/, homedir));
}
