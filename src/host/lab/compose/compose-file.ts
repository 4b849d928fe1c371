import { stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { ifPresent, readText } from "../../../shared/system/files.ts";
import { parseYaml, readYamlFile, readYamlText } from "../../../shared/text/yaml-file.ts";
import { asset } from "../../assets.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { envFileOf, readEnvFile } from "./env-file.ts";
import { namesIn, type Variables } from "./interpolate.ts";
import { refuseOverrides } from "./overrides.ts";
import { isOwnVariable, shellVariables } from "./own-variables.ts";

const words = z.array(z.string(), { error: "Write a list." }).default([]);
const pairs = z.record(z.string(), z.string(), { error: 'Write "name: value" lines.' }).default({});

const GUARDS = "airlab follows no `extends` but its own. Write the settings in this file.";

const mountSchema = z.union(
  [
    z.strictObject({
      type: z.literal("bind"),
      source: z.string(),
      target: z.string(),
      read_only: z.boolean().optional(),
    }),
    z.string().regex(/^[/.$~].*:\/[^:]*(:r[ow])?$/),
  ],
  { error: 'Mount a file or folder of the host, as "/host/path:/lab/path" or with type: bind.' },
);

/** The part of Compose that airlab can start. Any other key is refused, so that none is silently left out. */
const serviceSchema = z.strictObject({
  // For Compose alone: airlab adds the guards itself.
  extends: z
    .strictObject({ file: z.string().regex(/^\$\{AIRLAB_GUARDS:\?[^${}]*\}$/, GUARDS), service: z.string() }, GUARDS)
    .optional(),
  image: z.string(),
  pull_policy: z.literal("never", { error: "Write pull_policy: never." }),
  command: z.array(z.string(), { error: "Write a list." }).optional(),
  user: z.string().optional(),
  hostname: z.string().optional(),
  environment: pairs,
  labels: pairs,
  depends_on: words,
  network_mode: z.string({ error: "Write network_mode: none, or service:sentinel." }),
  pid: z.string().optional(),
  ipc: z.string().optional(),
  privileged: z.boolean().default(false),
  read_only: z.boolean().default(false),
  cap_add: words,
  cap_drop: words,
  security_opt: words,
  devices: words,
  sysctls: pairs,
  tmpfs: words,
  volumes: z.array(mountSchema).default([]),
});

const composeSchema = z.looseObject({
  "x-airlab": z.literal("1", { error: "This airlab reads x-airlab: 1." }),
  include: z.never({ error: "airlab reads no other file. Write the settings in this one." }).optional(),
  services: z.strictObject({ sentinel: serviceSchema, ollama: serviceSchema, workbench: serviceSchema }),
});

export type Service = z.output<typeof serviceSchema>;

export interface ComposeFile {
  file: string;
  services: z.output<typeof composeSchema>["services"];
  envFile: string;
  /** The values in `envFile` of the user's own variables that the services use. */
  saved: Variables;
}

/** Whether a file is airlab's compose.yaml, and not some other project's. A lab could make it a pipe, or huge. */
export async function isAirlabsCompose(file: string): Promise<boolean> {
  const info = await ifPresent(stat(file));
  return !!info?.isFile() && info.size < 2 ** 24 && /^x-airlab:/m.test(await readText(file));
}

/** The compose.yaml beside a lab file, if it is airlab's. */
export async function ownComposeFile(lab: Pick<Lab, "file">): Promise<string | undefined> {
  const file = join(dirname(lab.file), "compose.yaml");
  return (await isAirlabsCompose(file)) ? file : undefined;
}

/** A command reads the file more than once, since a lab that is up may change it. Only a new text is parsed. */
let parsed: { text: string; services: ComposeFile["services"] } | undefined;

export async function readComposeFile(lab: Lab): Promise<ComposeFile> {
  const file = (await ownComposeFile(lab)) ?? (lab.base && (await ownComposeFile({ file: lab.base })));
  if (!file) return readShippedCompose();
  await refuseOverrides(file);
  const text = await readYamlText(file);
  if (parsed?.text !== text) parsed = { text, services: parseYaml(text, composeSchema, file).services };
  const { services } = parsed;
  const envFile = envFileOf(file);
  const names = [...new Set(namesIn(JSON.stringify(services)))].filter((name) => !isOwnVariable(name));
  return { file, services, envFile, saved: await readEnvFile(envFile, names, shellVariables()) };
}

let shipped: Promise<ComposeFile> | undefined;

export function readShippedCompose(): Promise<ComposeFile> {
  const file = asset("compose.yaml");
  shipped ??= readYamlFile(file, composeSchema).then(({ services }) => ({
    file,
    services,
    envFile: envFileOf(file),
    saved: {},
  }));
  return shipped;
}
