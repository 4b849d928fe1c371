import { access, constants } from "node:fs/promises";
import { AirlabError, messageOf } from "../../../shared/error.ts";
import { isState } from "../../home.ts";
import type { Job } from "../../job.ts";
import { processStamp } from "../../system/owner.ts";
import { lastLines } from "../../system/program.ts";
import { addGroups, hostUser, mapOwners, mappingOwnersIfNeeded, STAND_IN, userInside } from "../account.ts";
import { removeContainers } from "../containers.ts";
import { containerBox } from "../engine/container-box.ts";
import { Label } from "../engine/labels.ts";
import { takeOnGroups } from "../engine/private-engine.ts";
import { createContainer } from "../engine/shared-layers.ts";
import { accessRemedy } from "../mounts/reach.ts";
import { isSystemFolder } from "../seal/sockets.ts";
import type { Site } from "../site.ts";

const WRITE = 'cd /workspace && made=$(mktemp .airlab-doctor.XXXXXX) && echo written > "$made" && rm "$made"';

/**
 * Writes a file in a folder as the workbench would. Nothing but that one line runs, so the folder stays one that no lab
 * has had.
 */
export async function tryWorkspace(job: Job, { engine, build }: Site, workspace: string): Promise<string> {
  if (isSystemFolder(workspace) || isState(job.home, workspace)) return `not tried, since no lab may have ${workspace}`;
  await access(workspace, constants.W_OK).catch(() => {
    throw new AirlabError(
      `You cannot write ${workspace}, so the lab cannot either.`,
      "Give --workspace your project. If you have just joined its group, log in again.",
    );
  });
  await takeOnGroups(job, engine);
  await mappingOwnersIfNeeded(engine, workspace, async (isMapped) => {
    const { uid, gid } = isMapped ? STAND_IN : userInside(engine, await hostUser(workspace));
    const request = {
      Image: build.images.workbench.tag,
      User: `${uid}:${gid}`,
      WorkingDir: "/",
      Labels: { [Label.home]: job.home.root, [Label.owner]: processStamp(), [Label.service]: "trial" },
      HostConfig: {
        NetworkMode: "none",
        ReadonlyRootfs: true,
        CapDrop: ["ALL"],
        SecurityOpt: ["no-new-privileges", "label=disable"],
        Mounts: [{ Type: "bind" as const, Source: workspace, Target: "/workspace" }],
      },
    };
    await addGroups(request, engine, workspace);
    if (isMapped) mapOwners(request, []);
    const trial = await createContainer(job.home, engine, request);
    try {
      await trial.start();
      const { exitCode, stderr } = await containerBox(trial, job.signal).run(["sh", "-c", WRITE], {
        timeoutMs: 60_000,
      });
      if (exitCode !== 0) throw new Error(lastLines(stderr));
    } finally {
      await removeContainers({ trial });
    }
  }).catch((error) => {
    throw new AirlabError(`The lab cannot write ${workspace}: ${messageOf(error)}`, accessRemedy(engine));
  });
  return `the lab wrote a file in ${workspace}`;
}
