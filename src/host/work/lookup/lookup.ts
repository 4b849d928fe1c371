import { join, relative, resolve } from "node:path";
import { PassThrough } from "node:stream";
import * as z from "zod";
import type { FolderPair } from "../../../shared/agent/host-folders.ts";
import { AirlabError, badInput, Exit } from "../../../shared/error.ts";
import { type LookupRequest, type LookupResult, lookupResultSchema } from "../../../shared/lookup/wire.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { printable } from "../../../shared/text/printable.ts";
import type { Job } from "../../job.ts";
import { startJsonLines } from "../../lab/engine/json-lines.ts";
import { ensureLab } from "../../lab/lasting.ts";
import type { Site } from "../../lab/site.ts";
import { withAdditions } from "../../provision/lab-file/lab-file.ts";
import { referencesOf } from "../../provision/lab-file/references.ts";
import { realPathOf } from "../../system/real-path.ts";
import { hostFolders } from "../code/host-folders.ts";

export interface LookupOptions extends Partial<Omit<LookupRequest, "words">> {
  workspace?: string;
}

const MAX_WORDS = 2000;
const text = z.string().transform(printable);
const replySchema = z.object({
  progress: z
    .union([
      z.object({ type: z.enum(["step", "notice"]), text }),
      z.object({ type: z.literal("count"), text, done: z.number(), total: z.number() }),
    ])
    .optional(),
  result: lookupResultSchema.optional(),
  error: z.object({ message: text, remedy: text, exitCode: z.number() }).optional(),
});

/** Searches the manuals, the references and the project's documents. A hit's file is this machine's, if it has it. */
export async function lookup(
  job: Job,
  site: Site,
  words: string,
  { workspace, limit = 5, within = [] }: LookupOptions = {},
): Promise<LookupResult> {
  if (words.length > MAX_WORDS) throw badInput(`That is over ${MAX_WORDS} characters.`, "Give a few words.");
  const running = await ensureLab(job, site, workspace);
  const lab = await withAdditions(site.lab, running.workspace);
  const pairs: FolderPair[] = [
    ...hostFolders(running, lab, []),
    ...referencesOf(lab).map(({ source, target }) => ({ host: source, lab: target })),
    ...(lab.config.mounts ?? []).map((path) => ({ host: path, lab: path })),
  ];
  const inLab = (typed: string): string => {
    const real = realPathOf(resolve(typed));
    const pair = pairs.find(({ host }) => isInside(realPathOf(host), real));
    if (pair) return join(pair.lab, relative(realPathOf(pair.host), real));
    if (isInside("/opt", typed)) return typed;
    throw badInput(
      printable(`The lab does not see ${typed}.`),
      "Name a part of the workspace, or list it under `references` in lab.yaml.",
    );
  };
  const onHost = <Item extends { file: string }>(item: Item): Item => {
    const pair = pairs.find((each) => isInside(each.lab, item.file));
    const file = pair ? join(pair.host, relative(pair.lab, item.file)) : item.file;
    return { ...item, file: pair && isInside(resolve("."), file) ? relative(".", file) : file };
  };

  const request: LookupRequest = { words, limit, within: within.map(inLab) };
  const command = ["node", "/opt/airlab/lookup.mjs", JSON.stringify(request)];
  const { messages, result: ended } = startJsonLines(running.boxes.workbench, command, replySchema.parse, {
    cwd: "/workspace",
    input: new PassThrough(),
  });
  for await (const { progress, result, error } of messages) {
    if (progress) job.progress(progress);
    if (error)
      throw new AirlabError(error.message, error.remedy, error.exitCode === Exit.badInput ? Exit.badInput : undefined);
    if (result) return { ...result, hits: result.hits.map(onHost), unread: result.unread.map(onHost) };
  }
  const { exitCode, stderr } = await ended;
  throw new AirlabError(printable(`The search stopped with ${exitCode}. ${stderr.slice(-300)}`), "Run `airlab build`.");
}
