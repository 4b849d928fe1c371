import { join } from "node:path";
import { vi } from "vitest";
import { markMounted } from "../../src/host/lab/approval/exposure.ts";
import { exposeToLab } from "../../src/host/lab/approval/review.ts";
import { folderWith } from "./folders.ts";
import { testJob } from "./home.ts";

/** A job on an empty AIRLAB_HOME, for one unit test. */
export function jobOnNewHome() {
  const root = join(folderWith(), "home");
  vi.stubEnv("AIRLAB_HOME", root);
  return testJob(root);
}

export const workspaceMount = (source) => ({ service: "workbench", source, target: "/workspace", writable: true });

/** Does what the start of a lab on a folder does to the record. */
export function mount({ home }, folder, lab) {
  const all = [workspaceMount(folder)];
  return lab ? exposeToLab(home, lab, { all, labFiles: [] }) : markMounted(home, all);
}
