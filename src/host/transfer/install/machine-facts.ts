import { totalmem } from "node:os";
import { which } from "zx/core";
import type { Check } from "../../evidence.ts";
import type { Job } from "../../job.ts";
import { describeEngine } from "../../lab/engine/engine.ts";
import { candidates } from "../../lab/engine/find-engine.ts";
import { privatePaths } from "../../lab/engine/private-config.ts";
import { AVX2_REMEDY } from "../../provision/lab-file/target.ts";
import { PLATFORMS } from "../../provision/packages/platform.ts";
import { unfitDisk } from "../../system/disk.ts";
import { lacksAvx2 } from "../../system/processor.ts";
import { tryCommand } from "../../system/try-command.ts";
import { formatBytes } from "../../text/bytes.ts";
import type { Manifest } from "../bundle/manifest.ts";

export interface MachineFacts {
  /** Node's names, such as "linux x64". */
  platform: string;
  lacksAvx2: boolean;
  memoryBytes: number;
  /** An engine that answers, other than the private one. */
  engine?: string;
  mayUsePrivate: boolean;
  hasUnshare: boolean;
  /** Why this user cannot make the namespaces that the private engine needs. */
  namespaceFailure?: string;
  isRoot: boolean;
  /** Where the private engine would keep its state. */
  home: string;
  /** The kind of file system there, if overlay mounts cannot be made on it. */
  unfitDisk?: string;
}

export async function readMachine({ home }: Job): Promise<MachineFacts> {
  let mayUsePrivate = false;
  let engine: string | undefined;
  const places = candidates(
    process.env,
    async () => {
      mayUsePrivate = true;
      throw new Error("It is not started by looking.");
    },
    home.system,
  );
  for (const place of places) engine ??= await place.open().then(describeEngine, () => undefined);

  const { state } = privatePaths(home);
  const isRoot = process.getuid?.() === 0;
  const unshare = await which("unshare", { nothrow: true, path: `${process.env.PATH}:/usr/sbin:/usr/bin:/sbin:/bin` });
  const asUser = isRoot ? [] : ["--user", "--map-root-user"];
  const trial = unshare && (await tryCommand`${unshare} ${asUser} --net --mount ${unshare} -V`);
  return {
    platform: `${process.platform} ${process.arch}`,
    lacksAvx2: await lacksAvx2(),
    memoryBytes: Math.min(totalmem(), process.constrainedMemory() || Infinity),
    engine,
    mayUsePrivate,
    hasUnshare: unshare !== null,
    namespaceFailure: trial && trial.exitCode !== 0 ? trial.stderr.trim() : undefined,
    isRoot,
    home: state,
    unfitDisk: unfitDisk(state),
  };
}

export function analyzeMachine(
  facts: MachineFacts,
  { platform, needsAvx2, memoryBytes: memoryNeeded }: Pick<Manifest, "platform" | "needsAvx2" | "memoryBytes">,
): Check[] {
  const { node, title } = PLATFORMS[platform];
  const isPrivate = !facts.engine && facts.mayUsePrivate;
  const engineFaults = [
    !facts.engine && !isPrivate && "The engine that AIRLAB_ENGINE names does not answer.",
    isPrivate && !facts.hasUnshare && "The private Podman needs `unshare`, from util-linux.",
    isPrivate &&
      facts.unfitDisk &&
      `The private Podman cannot keep images on ${facts.unfitDisk}, where ${facts.home} is.`,
    isPrivate && /[:,]/.test(facts.home) && `The private Podman cannot work with : or , in ${facts.home}.`,
  ].filter(Boolean);
  const namespaces: Check = {
    id: "user-namespaces",
    title: "User namespaces",
    ok: !facts.namespaceFailure,
    detail: facts.namespaceFailure ? `The private Podman cannot make its namespaces (${facts.namespaceFailure}).` : "",
    remedy: facts.isRoot
      ? "Install outside a container, or start Docker or Podman."
      : "Ask for access to Docker or Podman, or for sysctl user.max_user_namespaces=15000 (on Ubuntu, kernel.apparmor_restrict_unprivileged_userns=0).",
  };
  return [
    {
      id: "architecture",
      title: "Architecture",
      ok: facts.platform === `linux ${node}`,
      detail: `The bundle is for linux ${node}, and this is ${facts.platform}.`,
      remedy: `Install it on an ${title} Linux machine.`,
    },
    {
      id: "processor",
      title: "Processor",
      ok: !(needsAvx2 && facts.lacksAvx2),
      detail: `The bundle ${needsAvx2 ? "needs" : "does not need"} AVX2${facts.lacksAvx2 ? ", and this processor has none" : ""}.`,
      remedy: AVX2_REMEDY,
    },
    {
      id: "memory",
      title: "Memory",
      ok: facts.memoryBytes >= memoryNeeded,
      detail: `The largest model needs about ${formatBytes(memoryNeeded)}, and there is ${formatBytes(facts.memoryBytes)}.`,
      remedy: "Bundle a smaller model or context. If a GPU holds the model, add --allow-low-memory.",
    },
    {
      id: "engine",
      title: "Engine",
      ok: engineFaults.length === 0,
      detail: engineFaults.join(" ") || (facts.engine ?? "the private Podman"),
      remedy:
        "Start Docker or Podman. Or unset AIRLAB_ENGINE, and set AIRLAB_HOME or AIRLAB_LOCAL_DISK to a plain path on a local disk.",
    },
    ...(isPrivate ? [namespaces] : []),
  ];
}
