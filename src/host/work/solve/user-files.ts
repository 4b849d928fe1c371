import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { constants } from "node:fs";
import { access, chmod, chown, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { AirlabError, badInput, messageOf } from "../../../shared/error.ts";
import type { Edits } from "../../../shared/solve/worker.ts";
import { findTask } from "../../../shared/task/load.ts";
import type { Job } from "../../job.ts";
import type { Site } from "../../lab/site.ts";
import { type ReadTask, readTask } from "../check/read-task.ts";

const BY_HAND = "Apply the patch yourself, and run `airlab check`.";

/** The task at a typed path, if an agent can work on it without harm. */
export async function openTask(job: Job, path: string, site?: () => Promise<Site>): Promise<ReadTask> {
  const read = await readTask(job, [path], { forAgent: true, site });
  const { task, files } = read.snapshot;
  if (task.edit.length === 0)
    throw badInput(`The task in ${path} lets the agent change no file.`, "List some under `design` or `edit`.");
  const owners = new Map<string, string>();
  for (const name of files.keys()) {
    const real = read.places.get(join(task.folder, name)) ?? name;
    const twin = owners.get(real);
    if (twin && [name, twin].some((one) => task.edit.includes(one)))
      throw badInput(`${twin} and ${name} are one file, so an edit would change both.`, "Use one name for it.");
    owners.set(real, name);
  }
  // OpenCode would turn such bytes into question marks.
  const foreign = task.edit.find((name) => !isUtf8(files.get(name) ?? Buffer.alloc(0)));
  if (foreign) throw badInput(`${foreign} is not UTF-8, so an edit would damage its text.`, "Save it as UTF-8.");
  return read;
}

/** Writes a passing attempt into the user's files: all of it, or none if they are no longer what was judged. */
export async function writeEdits(path: string, { snapshot, places, readCore }: ReadTask, edits: Edits): Promise<void> {
  const { task, files } = snapshot;
  const refuse = (why: string) => new AirlabError(`The fix passes, but was not applied: ${why}`, BY_HAND);
  if (!isDeepStrictEqual(await findTask([path], undefined, undefined, readCore).catch(() => undefined), task))
    throw refuse("the task changed while the agent worked.");
  for (const [name, content] of files) {
    const now = await readFile(join(task.folder, name)).catch(() => undefined);
    if (!now?.equals(content)) throw refuse(`${name} changed while the agent worked.`);
  }

  // Every draft is written before the first is moved, so a full disk changes nothing.
  const drafts = new Map<string, string>();
  try {
    for (const [name, content] of edits) {
      const file = await realpath(join(task.folder, name));
      if (file !== places.get(join(task.folder, name))) throw new Error(`${name} now leads to another file.`);
      await access(file, constants.W_OK);
      const { mode, uid, gid } = await stat(file);
      const draft = `${file}.${randomUUID().slice(0, 8)}.tmp`;
      drafts.set(draft, file);
      await writeFile(draft, content, { flush: true, mode: 0o600 });
      // Only root may give a file away. A colleague's file still keeps its group.
      await chown(draft, process.getuid?.() === 0 ? uid : -1, gid).catch(() => {});
      await chmod(draft, mode);
    }
  } catch (error) {
    for (const draft of drafts.keys()) await rm(draft, { force: true });
    throw refuse(messageOf(error));
  }
  for (const [draft, file] of drafts) await rename(draft, file);
}
