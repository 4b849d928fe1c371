import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Home } from "../home.ts";
import { isRunning, processStamp } from "./owner.ts";
import { tryCommand } from "./try-command.ts";

/** Lends `work` an empty folder and removes it afterwards, with any that a killed process left. */
export async function withScratch<T>(home: Home, work: (folder: string) => Promise<T>): Promise<T> {
  await mkdir(home.tmp, { recursive: true, mode: 0o700 });
  for (const name of await readdir(home.tmp)) {
    if (!isRunning(name.split(".")[0] ?? "")) await removeTree(join(home.tmp, name)).catch(() => {});
  }
  const folder = await mkdtemp(join(home.tmp, `${processStamp()}.`));
  try {
    return await work(folder);
  } finally {
    await removeTree(folder);
  }
}

/** Programs in the lab may leave folders that their owner cannot write. */
export async function removeTree(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true });
  await remove().catch(async () => {
    await tryCommand`chmod -R u+rwX ${folder}`;
    await remove();
  });
}
