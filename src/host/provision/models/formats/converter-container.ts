import { chown } from "node:fs/promises";
import { join } from "node:path";
import type { Job } from "../../../job.ts";
import { userInside } from "../../../lab/account.ts";
import { listContainers, removeAbandoned, removeContainers } from "../../../lab/containers.ts";
import type { RunResult } from "../../../lab/engine/box.ts";
import { containerBox } from "../../../lab/engine/container-box.ts";
import { Label } from "../../../lab/engine/labels.ts";
import { createContainer } from "../../../lab/engine/shared-layers.ts";
import { requireImages, type Site } from "../../../lab/site.ts";
import { processStamp } from "../../../system/owner.ts";

const NOBODY = { uid: 65534, gid: 65534 };

/** Sends one request to `/api/create` of an Ollama that has no network, and sees only the scratch `store`. */
export const runConverter = (job: Job, site: Site, store: string, request: object): Promise<RunResult> =>
  runInOllamaImage(job, site, ["node", "/opt/airlab/create.mjs"], { store, input: JSON.stringify(request) });

export async function runInOllamaImage(
  job: Job,
  site: Site,
  command: string[],
  { store, input }: { store?: string; input?: string } = {},
): Promise<RunResult> {
  const { engine, build } = site;
  await requireImages(site);
  await removeAbandoned(engine, (await listContainers(engine, job.home)).abandoned);
  let user = userInside(engine, { uid: process.getuid?.() ?? 1000, gid: process.getgid?.() ?? 1000 });
  if (user.uid === 0 && !engine.isRootless) {
    user = NOBODY;
    for (const folder of store ? [store, join(store, "blobs")] : []) await chown(folder, user.uid, user.gid);
  }
  const converter = await createContainer(job.home, engine, {
    Image: build.images.ollama.tag,
    Cmd: ["sleep", "infinity"],
    User: `${user.uid}:${user.gid}`,
    Labels: { [Label.home]: job.home.root, [Label.owner]: processStamp(), [Label.service]: "converter" },
    HostConfig: {
      NetworkMode: "none",
      ReadonlyRootfs: true,
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges", "label=disable"],
      Tmpfs: { "/tmp": "mode=1777" },
      Mounts: store ? [{ Type: "bind", Source: store, Target: "/models" }] : [],
    },
  });
  try {
    await converter.start();
    return await containerBox(converter, job.signal).run(command, { input });
  } finally {
    await removeContainers({ converter });
  }
}
