import { stat } from "node:fs/promises";
import { ifPresent, writeAtomically } from "../../shared/system/files.ts";

/** Writes a file among the user's own. It keeps its mode, and a new one follows the umask. */
export async function writeUserFile(file: string, content: string): Promise<void> {
  const mode = (await ifPresent(stat(file)))?.mode ?? 0o666 & ~process.umask();
  await writeAtomically(file, content, mode & 0o777);
}
