import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { addModel } from "../../src/host/provision/models/add.ts";
import { Type } from "../../src/host/provision/models/manifest.ts";
import { restoreModels } from "../../src/host/provision/models/restore.ts";
import { blobPath } from "../../src/shared/model/store-paths.ts";
import { folderWith, labFolder } from "./folders.ts";
import { testJob } from "./home.ts";
import { startHub } from "./model-servers.ts";
import { contentsOf } from "./models.ts";

export const fileWith = (name, content) => join(folderWith({ [name]: content }), name);

/** Sets a variable for the current test. */
export function pointAt(variable, url) {
  vi.stubEnv(variable, url);
  onTestFinished(() => vi.unstubAllEnvs());
}

export async function hubWith(files) {
  const hub = await startHub(files);
  pointAt("HF_ENDPOINT", hub.url);
  return hub;
}

/** An empty home and a lab that is not built, to add models to. */
export async function emptyStore() {
  const [job, lab] = [testJob(folderWith()), await openLab(join(labFolder(), "lab.yaml"))];
  const layer = ({ blobs }, kind) => {
    const blob = blobs.find(({ type }) => type === Type[kind]);
    return blob && readFileSync(join(job.home.models, blobPath(blob.hash)));
  };
  return {
    job,
    lab,
    layer,
    add: (source, options) => addModel(job, lab, source, options),
    json: (model, kind) => JSON.parse(layer(model, kind) ?? "null"),
    notices: () => job.events.filter(({ type }) => type === "notice").map(({ text }) => text),
    /** Another machine gets the same store from the lock. */
    async expectRestored() {
      const second = testJob(folderWith());
      expect((await restoreModels(second, lab)).missing).toEqual([]);
      expect(await contentsOf(second.home.models)).toEqual(await contentsOf(job.home.models));
    },
  };
}
