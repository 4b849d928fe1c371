import type { Check } from "../../evidence.ts";
import { isGpu } from "../engine/gpu.ts";
import { SENTINEL_CAPABILITIES } from "../traffic/client.ts";
import type { ContainerFacts } from "./facts.ts";
import { mountFaults, type PermittedMount } from "./mounts.ts";
import { isSystemFolder } from "./sockets.ts";

/** From linux/capability.h: those that the sentinel may have. */
const CAPABILITY_BITS: Record<string, bigint> = {
  DAC_READ_SEARCH: 2n,
  NET_BIND_SERVICE: 10n,
  NET_ADMIN: 12n,
  SYS_PTRACE: 19n,
};

const RESTORE = "Restore compose.yaml, then run `airlab down`.";

interface SealRule extends Omit<Check, "ok"> {
  faults(container: ContainerFacts): (string | false | undefined)[];
}

/** What a lab is allowed to be. */
export interface SealTerms {
  /** Each service's locked digest. */
  images: Record<string, string>;
  mounts: PermittedMount[];
  /** The folder of the relay that was asked for. */
  relay?: string;
  device?: "nvidia";
}

/** Whether any container has a way around the lab's namespace. */
export function analyzeSeal(containers: ContainerFacts[], { images, mounts, relay, device }: SealTerms): Check[] {
  const sentinel = containers.find(({ service }) => service === "sentinel");
  const joinsSentinel = (mode = "") =>
    !!sentinel && [`container:${sentinel.id}`, `container:${sentinel.name}`].includes(mode);
  const allowed = (container: ContainerFacts) => (container === sentinel ? SENTINEL_CAPABILITIES : []);
  const placeholders = sentinel?.kernel?.placeholders.join(", ");

  const rules: SealRule[] = [
    {
      id: "loopback-only",
      title: "Loopback is the only interface",
      detail: `The sentinel has no network, and the other containers share its namespace.${placeholders ? ` The kernel's tunnel placeholders (${placeholders}) are down, and lead nowhere.` : ""}`,
      remedy: RESTORE,
      faults: (c) => [
        !(c === sentinel ? c.networkMode === "none" : joinsSentinel(c.networkMode)) &&
          `has the network mode "${c.networkMode}"`,
        ...c.networks.map((network) => `is attached to the network ${network}`),
        ...otherInterfaces(c).map((name) => `has the interface ${name}`),
      ],
    },
    {
      id: "own-namespaces",
      title: "No namespace of the host",
      detail: "No container shares processes, IPC or its host name with anything outside the lab.",
      remedy: RESTORE,
      faults: (c) => [
        ...Object.entries(c.namespaces).map(
          ([name, mode]) =>
            !["", "private", "shareable", "none"].includes(mode) &&
            !joinsSentinel(mode) &&
            `has the ${name} mode "${mode}"`,
        ),
        // An audit waits for the processes that the sentinel can see.
        c !== sentinel && !joinsSentinel(c.namespaces.PID) && "hides its processes from the sentinel",
      ],
    },
    {
      id: "unprivileged",
      title: "No privilege",
      detail: `None is privileged or has a device${device ? ", but for the ollama container's GPU" : ""}. Each has a read-only root, and cannot gain rights.`,
      remedy: RESTORE,
      faults: (c) => [
        c.privileged && "is privileged",
        !c.readOnly && "has a writable root",
        c.kernel?.noNewPrivileges === false && "can gain privileges",
        ...c.securityOptions.map((option) => /unconfined|unmask/.test(option) && `has the option ${option}`),
        ...c.devices.map((name) => !(device && c.service === "ollama" && isGpu(name)) && `has the device ${name}`),
      ],
    },
    {
      id: "capabilities",
      title: "No added capability",
      detail: `The sentinel has ${SENTINEL_CAPABILITIES.join(", ")}. The others have none.`,
      remedy: RESTORE,
      faults: (c) => {
        const mask = allowed(c).reduce((bits, name) => bits | (1n << (CAPABILITY_BITS[name] ?? 64n)), 0n);
        return [
          ...c.capabilitiesAdded.map((name) => !allowed(c).includes(name) && `has ${name}`),
          c.kernel &&
            (BigInt(`0x${c.kernel.capabilities}`) & ~mask) !== 0n &&
            `has the capability set ${c.kernel.capabilities}`,
        ];
      },
    },
    {
      id: "no-host-socket",
      title: "No socket of the host",
      detail: `No mounted folder holds the engine's socket, or any other${relay ? " but the relay's, which only the ollama container mounts" : ""}.`,
      remedy: "Remove the socket, or give --workspace a folder that has none, such as your project's own.",
      faults: (c) =>
        c.mounts.flatMap(({ source, socket, hasRelay, writable }) => [
          hasRelay && source !== relay && `can reach a relay that lab.yaml does not declare, in ${source}`,
          source === relay && c.service !== "ollama" && "mounts the relay",
          source === relay && writable && "can write the relay's folder",
          socket && `can reach the socket ${socket}`,
          isSystemFolder(source) && `mounts the host's ${source}`,
        ]),
    },
    {
      id: "approved-mounts",
      title: "Every mount is an approved one",
      detail: `The containers have ${containers.flatMap((c) => c.mounts).length} mounts, each as its approved settings list it.`,
      remedy: "Take it out of compose.yaml, or give --workspace another folder. Then run `airlab down`.",
      faults: (c) => mountFaults(c, mounts),
    },
    {
      id: "locked-images",
      title: "The images are the locked ones",
      detail: "Each container runs the image that this lab was built into.",
      remedy: "Restore the images in compose.yaml, then run `airlab down`.",
      faults: (c) => [
        c.image !== images[c.service] && `runs ${c.image}, not ${images[c.service] ?? "an image of this lab"}`,
        ...c.mounts.map(
          ({ target }) =>
            /^\/(opt|usr|etc\/airlab)\/?$|^\/(opt\/(airlab|node|opencode|ollama)|etc\/airlab|usr\/bin)(\/|$)/.test(
              target,
            ) && `has ${target} replaced by a mount`,
        ),
      ],
    },
  ];

  return rules.map(({ faults, remedy, ...check }) => {
    const found = containers.flatMap((c) => faults(c).flatMap((fault) => (fault ? [`${c.service} ${fault}`] : [])));
    return found.length === 0
      ? { ...check, ok: true }
      : { ...check, ok: false, detail: `${found.join("; ")}.`, remedy };
  });
}

/**
 * Only /sys tells a placeholder from a device of the same name, so none is excused where a mount could stand in for it.
 */
function otherInterfaces({ kernel, mounts }: ContainerFacts): string[] {
  const isCovered = mounts.some(({ target }) => /^\/sys(\/|$)/.test(target));
  return kernel?.interfaces.filter((name) => name !== "lo" && (isCovered || !kernel.placeholders.includes(name))) ?? [];
}
