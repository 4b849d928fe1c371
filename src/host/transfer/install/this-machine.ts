import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { Parser } from "tar";
import { AirlabError } from "../../../shared/error.ts";
import type { AuditReport } from "../../audit/report/schema.ts";
import type { Job } from "../../job.ts";
import { type Engine, ifFound } from "../../lab/engine/engine.ts";
import { findEngine } from "../../lab/engine/find-engine.ts";
import { startPrivate } from "../../lab/engine/private-engine.ts";
import { loadImages } from "../../provision/images/load.ts";
import { versionPaths } from "../../provision/lab-file/installed.ts";
import { readLock } from "../../provision/lock/lock-file.ts";
import { holdImages } from "./holds.ts";
import type { Machine } from "./machine.ts";
import { analyzeMachine, readMachine } from "./machine-facts.ts";
import { pruneEngine } from "./prune-engine.ts";
import type { Version } from "./versions.ts";

const machineOn = (find: typeof findEngine): Machine => ({
  async inspect(job, manifest) {
    const facts = await readMachine(job);
    return { checks: analyzeMachine(facts, manifest), imagesInHome: !facts.engine };
  },

  async loadImages(job, version, open) {
    const engine = await engineFor(find, job, version);
    await loadImages(job, engine, version.manifest.build, open);
    await holdImages(job.home, engine, version.manifest.build);
  },

  /** Engines name the files of a saved image in different ways, so the layer is known by its size. */
  async *readLayer(job, holder, hash) {
    const bytes = holder.manifest.objects[hash]?.bytes;
    const image = Object.values(holder.manifest.build.images).find(({ layers }) => layers.some((l) => l.hash === hash));
    const { docker } = await engineFor(find, job, holder);
    const saved = image && (await ifFound(docker.getImage(image.tag).get()));
    if (!saved) return;
    const layer = new PassThrough();
    let isFound = false;
    const parser = new Parser({ filter: (_, { size }) => !isFound && size === bytes });
    parser.on("entry", (entry) => {
      isFound = true;
      entry.pipe(layer);
    });
    parser.on("end", () => isFound || layer.end()).on("error", (error) => layer.destroy(error));
    saved.on("error", (error) => layer.destroy(error)).pipe(parser);
    try {
      yield* layer;
    } finally {
      (saved as PassThrough).destroy();
    }
  },

  async dropImages(job, keep) {
    const engine = await find(job).catch(() => undefined);
    if (!engine) job.progress({ type: "notice", text: "No engine answers, so only files are freed." });
    return engine ? pruneEngine(job.home, engine, keep) : [];
  },

  async audit(job, { folder }) {
    const { node, cli, lab } = versionPaths(folder);
    const child = spawn(node, [cli, "--lab", lab, "--json", "audit"], {
      env: { ...process.env, AIRLAB_HOME: job.home.root },
      stdio: ["ignore", "pipe", "pipe"],
    });
    createInterface({ input: child.stderr }).on("line", (line) => job.progress({ type: "step", text: line }));
    const stop = () => child.kill();
    job.signal.addEventListener("abort", stop);
    const [output] = await Promise.all([text(child.stdout), once(child, "close")]);
    job.signal.removeEventListener("abort", stop);
    job.signal.throwIfAborted();
    if (!output) throw new AirlabError("The new version's audit ended without a report.", "Run this again.");
    const answer: AuditReport | { error: { message: string; remedy: string } } = JSON.parse(output);
    if ("error" in answer) throw new AirlabError(answer.error.message, answer.error.remedy);
    return answer;
  },
});

export const thisMachine = machineOn(findEngine);
/** The same, whatever other engine answers. */
export const privateMachine = machineOn(startPrivate);

async function engineFor(find: typeof findEngine, job: Job, { folder }: Version): Promise<Engine> {
  const lock = await readLock(versionPaths(folder).lock);
  if (!lock) throw new AirlabError(`${folder} has lost its lock.`, "Install its bundle again.");
  return find(job, lock);
}
