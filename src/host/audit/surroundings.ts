import { cp, mkdir } from "node:fs/promises";
import { join } from "node:path";
import { exists, ifPresent } from "../../shared/system/files.ts";
import type { Check } from "../evidence.ts";
import type { Job } from "../job.ts";
import type { FoundLab } from "../lab/containers.ts";
import type { Mount } from "../lab/mounts/mount.ts";
import { findLabs } from "../lab/projects.ts";
import { readSeal } from "../lab/seal/running.ts";
import { BrokenSeal } from "../lab/seal/seal.ts";
import { findSocket } from "../lab/seal/sockets.ts";
import type { Site } from "../lab/site.ts";
import { isCurrent } from "../lab/standing.ts";
import { resolveWorkspace } from "../lab/variables.ts";

const PROJECT_SETTINGS = ["opencode.json", "opencode.jsonc", ".opencode", "AGENTS.md"];

type UpSite = Pick<Site, "lab" | "build" | "engine">;
type UpLabs = { notes: string[]; mounts: Mount[] };

/** A sealed audit lab must not vouch for an unsealed one that the user has up. Returns their part of the report. */
export async function requireUpLabSealed(job: Job, site: UpSite): Promise<UpLabs> {
  const found: UpLabs[] = [];
  for (const lab of await findLabs(job, site.engine)) found.push(await requireSealed(job, site, lab));
  return { notes: [...new Set(found.flatMap(({ notes }) => notes))], mounts: found.flatMap(({ mounts }) => mounts) };
}

async function requireSealed(job: Job, site: UpSite, lab: FoundLab): Promise<UpLabs> {
  if (!lab.listed.some(({ State }) => State === "running")) return { notes: [], mounts: [] };
  if (lab.workspace && !(await exists(lab.workspace))) {
    return {
      notes: ["A lab is up on a folder that is gone, and this report does not cover it. Run `airlab down`."],
      mounts: [],
    };
  }
  const { checks, mounts } = await readSeal(job, lab, site);
  if (checks.some(({ ok }) => !ok)) {
    throw new BrokenSeal(
      checks.map((check) =>
        check.ok ? check : { ...check, detail: `In the lab that is up on ${lab.workspace}, ${check.detail}` },
      ),
      mounts,
    );
  }
  // After a rebuild, the lab that is up runs the earlier images until its next use restarts it.
  const note = (await isCurrent(lab, site))
    ? `The lab that is up on ${lab.workspace} is sealed too. \`airlab status\` shows its attempts.`
    : `The lab that is up on ${lab.workspace} runs another build, which this report does not cover. \`airlab up\` there restarts it.`;
  return { notes: [note], mounts };
}

/** The folder that the audited lab sees: the user's own for a line, else a copy of its OpenCode settings. */
export async function auditWorkspace(
  { home }: Job,
  { exec, workspace }: { exec?: unknown; workspace?: string },
  scratch: string,
): Promise<string> {
  const copy = join(scratch, "workspace");
  await mkdir(copy);
  if (workspace === undefined) return copy;
  const folder = await resolveWorkspace(home, workspace);
  if (exec) return folder;
  const socket = await findSocket(folder);
  if (socket) {
    const check: Check = {
      id: "no-host-socket",
      title: "No socket of the host",
      ok: false,
      detail: `The workspace holds the socket ${socket}.`,
      remedy: "Remove the socket, or give --workspace a folder that has none.",
    };
    throw new BrokenSeal([check]);
  }
  for (const name of PROJECT_SETTINGS)
    await ifPresent(cp(join(folder, name), join(copy, name), { recursive: true, verbatimSymlinks: true }));
  return copy;
}
