import { realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { stringify } from "yaml";
import { AirlabError, badInput } from "../../../shared/error.ts";
import { writeAtomically } from "../../../shared/system/files.ts";
import type { Job } from "../../job.ts";
import { groupsInside } from "../account.ts";
import { rememberLab } from "../approval/review.ts";
import { gpuOverride } from "../engine/gpu.ts";
import { coverSharedLayers } from "../engine/shared-layers.ts";
import { collectEvents } from "../journal/collect.ts";
import { createSpool, spoolFolder } from "../journal/spool.ts";
import { planMounts, recordOf } from "../mounts/plan.ts";
import type { Site } from "../site.ts";
import { ownFolders, prepareVariables } from "../variables.ts";
import { workspaceFolder } from "../workspace-home.ts";
import { ownComposeFile, readComposeFile } from "./compose-file.ts";
import { envFileOf, writeEnvFile } from "./env-file.ts";
import type { Variables } from "./interpolate.ts";

/**
 * The variables with which plain Compose starts the lab on a workspace. What compose.yaml cannot say for every
 * workspace, which is the guards, the spool, the user's groups, lab.yaml's mounts and limits, and a GPU, goes into
 * files under the home that the variables name.
 */
export async function composeVariables(job: Job, site: Site, workspace: string): Promise<Variables> {
  const { home } = job;
  const { lab, engine } = site;
  const compose = await readComposeFile(lab);
  const variables = await prepareVariables(home, site, ownFolders(home, workspace));
  const own = workspaceFolder(home, workspace);
  const spool = spoolFolder(home, `compose-${basename(own)}`);
  // The files are used long after this, so they name nothing deep in the workspace, which may be gone by then.
  const plan = await planMounts(job, { lab, compose, variables, spool, purpose: "compose", isThorough: false });
  const refused = plan.all.find(({ refusal }) => refusal);
  if (refused) {
    throw badInput(
      `No lab may mount ${refused.source}, ${refused.refusal}.`,
      "Give `airlab env` another --workspace, or mend compose.yaml.",
    );
  }
  await rememberLab(home, lab);
  await coverSharedLayers(home, engine);
  await collectEvents(job);
  const relay = lab.config.server && { url: lab.config.server.url, folder: variables.AIRLAB_RELAY ?? "" };
  await createSpool(spool, recordOf(site, compose, plan, { purpose: "compose", workspace, relay }));

  const literal = (text: string) => text.replaceAll("$", "$$$$");
  const volumesOf = (name: string) =>
    plan.added
      .filter(({ service }) => service === name)
      .map(({ source, target, writable }) => ({
        ...{ type: "bind", source: literal(source), target: literal(target), read_only: !writable },
        bind: { create_host_path: false },
      }));
  const { memory, cpus } = lab.config.limits ?? {};
  const limits = { mem_limit: memory, memswap_limit: memory, cpus };
  const services = {
    sentinel: { volumes: volumesOf("sentinel") },
    ollama: { volumes: volumesOf("ollama"), ...limits },
    workbench: { volumes: volumesOf("workbench"), ...limits, group_add: await groupsInside(engine, workspace) },
  };
  // The guards and the history are for this workspace alone. Compose cannot compare, but it does miss a file.
  const proofOf = (folder: string) => `${folder}/run-airlab-env-for-this-workspace`;
  await writeAtomically(proofOf(join(own, "for", workspace)), "");
  Object.assign(services.workbench, { env_file: [proofOf(`${literal(own)}/for$\{AIRLAB_WORKSPACE}`)] });
  const guards = join(own, "compose.guards.yaml");
  await writeAtomically(guards, stringify({ services }));
  const files = [compose.file, guards];
  if (lab.config.device) {
    files.push(join(home.etc, "compose.nvidia.yaml"));
    await writeAtomically(join(home.etc, "compose.nvidia.yaml"), gpuOverride(engine.kind));
  }
  const separator = files.some((file) => file.includes(":")) ? "|" : ":";
  // With COMPOSE_FILE set, Compose looks for no override file, which a lab could make.
  return {
    ...variables,
    AIRLAB_GUARDS: guards,
    COMPOSE_FILE: files.join(separator),
    COMPOSE_PATH_SEPARATOR: separator,
  };
}

/** Lets plain `docker compose up` start this build, where the lab has a compose.yaml beside it. */
export async function offerToCompose(job: Job, site: Site): Promise<void> {
  const file = await ownComposeFile(site.lab);
  if (!file) return;
  let variables: Variables;
  try {
    variables = await composeVariables(job, site, await realpath(dirname(file)));
  } catch (error) {
    if (!(error instanceof AirlabError)) throw error;
    // The images are built all the same.
    job.progress({ type: "notice", text: `.env was not written. ${error.message} ${error.remedy}` });
    return;
  }
  // The built-in lab may lie in a folder that its user cannot write.
  if ((await writeEnvFile(file, variables).catch(() => undefined)) === false) {
    job.progress({ type: "notice", text: `${envFileOf(file)} is yours, and was left alone. See \`airlab env\`.` });
  }
}
