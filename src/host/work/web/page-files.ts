import { pipeline } from "node:stream/promises";
import { Parser } from "tar";
import { AirlabError } from "../../../shared/error.ts";
import { IMAGE } from "../../../shared/policy/image.ts";
import type { Job } from "../../job.ts";
import { ifFound } from "../../lab/engine/engine.ts";
import { Label } from "../../lab/engine/labels.ts";
import { createContainer } from "../../lab/engine/shared-layers.ts";
import { lockedDigests, requireImages, type Site } from "../../lab/site.ts";
import { processStamp } from "../../system/owner.ts";

/** By their paths in a URL. */
export type PageFiles = Map<string, Buffer>;

const urlOf = (path: string): string => path.replace(/^[^/]*/, "");

/** OpenCode's page, from the locked image, through a container that never starts. */
export async function readPageFiles({ home, signal }: Job, site: Site): Promise<PageFiles> {
  await requireImages(site);
  const container = await createContainer(home, site.engine, {
    Image: (await lockedDigests(site)).workbench,
    Labels: { [Label.home]: home.root, [Label.owner]: processStamp(), [Label.service]: "page" },
    HostConfig: { NetworkMode: "none" },
  });
  const files: PageFiles = new Map();
  try {
    const parser = new Parser({
      onReadEntry(entry) {
        const chunks: Buffer[] = [];
        entry.on("data", (chunk) => chunks.push(chunk));
        // A layer keeps one copy of files that are the same.
        const content = (): Buffer => files.get(urlOf(entry.linkpath ?? "")) ?? Buffer.concat(chunks);
        if (entry.type !== "Directory") entry.on("end", () => files.set(urlOf(entry.path), content()));
      },
    });
    const archive = await ifFound(container.getArchive({ path: IMAGE.page, abortSignal: signal }));
    if (archive) await pipeline(archive, parser);
  } finally {
    await container.remove({ force: true });
  }
  if (files.has("/index.html")) return files;
  throw new AirlabError(
    "The workbench image has no web page.",
    "Build it on a machine that can run its OpenCode, with `airlab build --no-cache`. Or use `airlab code`.",
  );
}
