import { statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { hashOf } from "../../../shared/system/hash.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { SPOOL_MOUNT } from "../../../shared/traffic/spool.ts";
import { asset } from "../../assets.ts";
import { type Home, isState, stateElsewhere } from "../../home.ts";
import type { Job } from "../../job.ts";
import type { Lab } from "../../provision/lab-file/lab-file.ts";
import { isBundledReference } from "../../provision/lab-file/references.ts";
import { processStamp } from "../../system/owner.ts";
import { linksOnWayTo, realPathOf } from "../../system/real-path.ts";
import { mountedGrants } from "../approval/config-grants.ts";
import { requireGranted } from "../approval/granted.ts";
import { type ComposeFile, readShippedCompose } from "../compose/compose-file.ts";
import { declaredMounts, expandServices } from "../compose/container-options.ts";
import type { Variables } from "../compose/interpolate.ts";
import { STAND_INS } from "../compose/own-variables.ts";
import type { Purpose } from "../journal/entry.ts";
import type { LaunchRecord } from "../journal/spool.ts";
import { emptyFolder } from "../relay/folders.ts";
import type { PermittedMount } from "../seal/mounts.ts";
import type { Site } from "../site.ts";
import { requireAllowedMounts } from "../site-policy/enforce.ts";
import { ROOT_POLICY } from "../site-policy/read.ts";
import { type Guard, guardsOf, isWithinAny } from "./guards.ts";
import type { Mount } from "./mount.ts";
import { ownPathMounts } from "./own-paths.ts";
import { findSettings, MAX_FOUND, ownCode } from "./settings-files.ts";

export interface MountRequest {
  lab: Lab;
  compose: ComposeFile;
  variables: Variables;
  spool: string;
  purpose: Purpose;
  /** Looks for settings in every folder of the workspace, and not only at its top. */
  isThorough: boolean;
}

export interface MountPlan {
  /** The exact list that the seal holds the lab to. */
  all: PermittedMount[];
  /** Those of it that compose.yaml does not have. */
  added: Mount[];
  guards: Guard[];
  /** Those of `added` that lab.yaml lists. */
  listed: Mount[];
  links: string[];
  /** Each lab file that the lab could reach. */
  labFiles: string[];
}

/** Every mount of a lab: compose.yaml's and lab.yaml's, the guards over what the host obeys, and the sentinel's spool. */
export async function planMounts(job: Job, request: MountRequest): Promise<MountPlan> {
  const { home, progress } = job;
  const { lab, compose, variables, spool, purpose, isThorough } = request;
  const workspace = realPathOf(variables.AIRLAB_WORKSPACE ?? "/");
  const listed = await ownPathMounts(job, lab, workspace, purpose);
  // A lab that is up may have turned a link since the lab file was reviewed.
  await requireGranted(home, lab, mountedGrants(lab, listed));
  const declared = await vetted(home, [...declaredMounts(compose, variables), ...listed], variables);
  const usual = declaredMounts(await readShippedCompose(), variables);
  await requireAllowedMounts(
    home,
    declared.filter(
      (mount) => !isWithinAny(mount, usual) && (mount.writable || !isBundledReference(home, mount.source)),
    ),
  );
  // Approval sees such a mount with no workspace in hand, so it cannot have allowed where a link there leads.
  for (const [at, { source }] of declaredMounts(compose, {}).entries()) {
    const mount = declared[at];
    if (mount && source.startsWith(`${STAND_INS.AIRLAB_WORKSPACE}/`) && !isInside(workspace, realPathOf(mount.source)))
      mount.refusal ??= "where a link leads out of the workspace";
  }
  const state = realPathOf(home.root);
  const [guards, hidden, labFiles, links]: [Guard[], Mount[], string[], string[]] = [[], [], [], []];
  for (const mount of declared.filter(({ refusal }) => !refusal)) {
    const root = realPathOf(mount.source);
    const holdsState = isInside(root, state);
    if (holdsState) {
      const target = join(mount.target, relative(root, state));
      hidden.push({ service: mount.service, source: await emptyFolder(home), target, writable: false });
    }
    // The host reads nothing in the lab's HOME.
    if (!mount.writable || mount.source === variables.AIRLAB_HISTORY) continue;
    const found = await findSettings(root, lab, isThorough, (folder) => folder === state);
    const paths = [...found.paths, dirname(ROOT_POLICY), ...(holdsState ? [state] : [])];
    guards.push(...guardsOf(mount, paths).filter(({ source }) => source !== state));
    labFiles.push(...found.labFiles);
    if (root === workspace) links.push(...found.links);
    if (found.isCut) {
      const text = `${root} has over ${MAX_FOUND} repositories or lab files. The lab can write the settings of the deepest.`;
      progress({ type: "notice", text });
    }
  }
  const isFree = ({ service, target }: Mount) =>
    !declared.some((own) => own.service === service && own.target === target);
  const added = [...guards, ...hidden, { service: "sentinel", source: spool, target: SPOOL_MOUNT, writable: true }];
  const all = [...declared, ...added.filter(isFree)].map((mount) => ({ ...mount, required: true }));
  return { all, added: [...listed, ...added.filter(isFree)], guards: guards.filter(isFree), listed, labFiles, links };
}

/** Gives a refusal to each mount that no approval can allow: one into airlab's own state or code. */
export async function vetted(home: Home, mounts: Mount[], variables: Variables): Promise<PermittedMount[]> {
  const shipped = declaredMounts(await readShippedCompose(), variables);
  const elsewhere = stateElsewhere(home);
  const refusalOf = ({ source, writable }: Mount): string | undefined => {
    const real = realPathOf(source);
    if (writable && ownCode().some((code) => isInside(code, real))) return "which is part of airlab itself";
    // A link cannot be mounted over, and the lab could point this one at a home of its own making.
    if (writable && linksOnWayTo(home.root).some((link) => isInside(real, link)))
      return "which holds a link on the way to AIRLAB_HOME";
    if (writable && elsewhere.some((folder) => isInside(real, folder) || isInside(folder, real)))
      return "where airlab keeps its programs or its engine";
    if (!isState(home, real) || (!writable && isBundledReference(home, real))) return undefined;
    const isWorkspace = source === variables.AIRLAB_WORKSPACE;
    const isOwn = isWorkspace
      ? [home.tmp, home.runs, home.judge, asset("examples")].some((folder) =>
          isInside(realPathOf(folder), dirname(real)),
        )
      : shipped.some((own) => own.source === source && (own.writable || !writable));
    return isOwn ? undefined : "where airlab keeps its own state";
  };
  return mounts.map((mount) => ({ ...mount, refusal: refusalOf(mount) }));
}

/** Changes when the containers would be other ones, for a reason other than their images or workspace. */
export function settingsOf({ config }: Lab, compose: ComposeFile): string {
  const { git, mounts = [], references = [], limits } = config;
  // A mount keeps showing a file that has been replaced, as most programs do when they save one.
  const documents = references.map((path) => [realPathOf(path), statSync(path, { throwIfNoEntry: false })?.ino]);
  return hashOf(
    JSON.stringify([
      expandServices(compose, {}),
      git,
      ...mounts.map(realPathOf),
      ...(limits ? [limits] : []),
      ...documents,
    ]),
  );
}

export function recordOf(
  { lab, engine }: Site,
  compose: ComposeFile,
  plan: MountPlan,
  about: Pick<LaunchRecord, "purpose" | "workspace" | "relay">,
): LaunchRecord {
  return {
    format: 1,
    ...about,
    starter: processStamp(),
    engine: engine.address,
    file: lab.file,
    settings: settingsOf(lab, compose),
    device: lab.config.device,
    limits: lab.config.limits,
    mounts: plan.all.flatMap(({ service, source, target, writable, refusal }) =>
      refusal ? [] : { service, source: realPathOf(source), target, writable },
    ),
  };
}
