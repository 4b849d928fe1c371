import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { checkInBox } from "../../src/host/work/check/ask-judge.ts";
import { loadTask } from "../../src/shared/task/load.ts";
import { takeSnapshot } from "../../src/shared/task/snapshot.ts";
import { folderWith } from "./folders.ts";
import { labForAll } from "./site.ts";

export const codesOf = (result) => result.diagnostics.map(({ code }) => code);

/** The judge of one workbench, which stays up for the file's tests and has the fixtures of tools in its workspace. */
export function judgeForAll() {
  const workspace = mkdtempSync(join(tmpdir(), "airlab-judge-"));
  for (const name of ["sim-bin", "sim-libraries"])
    cpSync(asset("test/fixtures", name), join(workspace, name), { recursive: true });
  afterAll(() => rmSync(workspace, { recursive: true }));
  const lab = labForAll({ workspace });
  const judgeFolder = async (folder, options) =>
    checkInBox(lab.boxes.workbench, takeSnapshot(await loadTask(folder)), options);
  return {
    judgeFolder,
    judge: (files, options) => judgeFolder(folderWith(files), options),
    shell: async (line, input) => (await lab.boxes.workbench.run(["sh", "-c", line], { input })).stdout.trim(),
  };
}
