import { posix } from "node:path";
import Dockerode from "dockerode";
import { RELAY_MOUNT, SOCKET_NAME } from "../../../shared/relay/paths.ts";
import { exists } from "../../../shared/system/files.ts";
import { isPlaceholder, LINK_FILES, LINKS_FOLDER } from "../../../shared/traffic/interfaces.ts";
import { containerBox } from "../engine/container-box.ts";
import { devicesOf } from "../engine/gpu.ts";
import { findSocket } from "./sockets.ts";

/** What the engine, the kernel and the host's disk say about one container. */
export interface ContainerFacts {
  service: string;
  id: string;
  name: string;
  image: string;
  networkMode: string;
  /** Networks that the engine has attached it to. */
  networks: string[];
  /** The mode of each other namespace, by its name. */
  namespaces: Record<string, string>;
  privileged: boolean;
  readOnly: boolean;
  capabilitiesAdded: string[];
  securityOptions: string[];
  devices: string[];
  /** `hasRelay`: it has a socket in the relay's place. `socket` is then any other one. */
  mounts: { source: string; target: string; writable: boolean; socket?: string; hasRelay?: boolean }[];
  /** Absent until it runs. */
  kernel?: KernelFacts;
}

export interface KernelFacts {
  uid: number;
  /** The bounding set, in hexadecimal. */
  capabilities: string;
  noNewPrivileges: boolean;
  interfaces: string[];
  /** Those of them that the container's /sys shows to be the kernel's idle placeholders. */
  placeholders: string[];
}

/** Reads what the engine will run, or runs. `searched` remembers the mounts that were already walked. */
export async function readContainer(
  service: string,
  container: Dockerode.Container,
  searched = new Map<string, Promise<string | undefined>>(),
): Promise<ContainerFacts> {
  const { Id, Name, Image, HostConfig: host, Mounts, NetworkSettings } = await container.inspect();
  // A volume that an image declares is new and empty, and has a random name. Any other can be given such a name too.
  const unnamed = Mounts.filter(({ Name }) => /^[0-9a-f]{64}$/.test(Name ?? ""));
  const image = unnamed.length > 0 ? await new Dockerode.Image(container.modem, Image).inspect() : undefined;
  const declared = Object.keys(image?.Config.Volumes ?? {}).map((path) => posix.resolve("/", path));
  const own = unnamed.filter(({ Destination }) => declared.includes(posix.resolve("/", Destination)));
  const mounts = Mounts.filter((mount) => mount.Type !== "tmpfs" && !own.includes(mount));
  for (const { Source } of mounts) if (!searched.has(Source)) searched.set(Source, findSocket(Source));
  return {
    service,
    id: Id,
    name: Name.replace(/^\//, ""),
    image: Image.startsWith("sha256:") ? Image : `sha256:${Image}`,
    networkMode: host.NetworkMode ?? "",
    networks: Object.keys(NetworkSettings.Networks ?? {}).filter((network) => network !== "none"),
    namespaces: { PID: host.PidMode ?? "", IPC: host.IpcMode ?? "", UTS: host.UTSMode ?? "" },
    privileged: host.Privileged ?? false,
    readOnly: host.ReadonlyRootfs ?? false,
    capabilitiesAdded: (host.CapAdd ?? []).map((name: string) => name.toUpperCase().replace(/^CAP_/, "")),
    securityOptions: host.SecurityOpt ?? [],
    devices: devicesOf(host),
    mounts: await Promise.all(
      mounts.map(async ({ Source, Destination, RW }) => ({
        source: Source,
        target: Destination,
        writable: RW,
        ...(Destination === RELAY_MOUNT ? await readRelayFolder(Source) : { socket: await searched.get(Source) }),
      })),
    ),
  };
}

async function readRelayFolder(folder: string): Promise<{ socket?: string; hasRelay: boolean }> {
  const relay = `${folder}/${SOCKET_NAME}`;
  return { socket: await findSocket(folder, relay), hasRelay: await exists(relay) };
}

/** Shell built-ins only, so that it works in any image that has a shell. echo would obey a backslash in a name. */
const READ_KERNEL = `
  for f in /proc/self/status /proc/net/dev; do while read -r line; do printf '%s\\n' "$line"; done < $f; done
  for f in ${LINK_FILES.map((file) => `${LINKS_FOLDER}/*/${file}`).join(" ")}; do
    read -r line < "$f" && printf '%s %s\\n' "$f" "$line"
  done`;

/** What a process in the running container really has. It reads files of the kernel, and sends nothing. */
export async function readKernel(container: Dockerode.Container, signal: AbortSignal): Promise<KernelFacts> {
  const { stdout, stderr } = await containerBox(container, signal).run(["sh", "-c", READ_KERNEL], {
    timeoutMs: 60_000,
  });
  const facts = parseKernelFacts(stdout);
  if (!facts) throw new Error(`its state could not be read: ${(stderr || stdout).trim().slice(-300)}`);
  return facts;
}

export function parseKernelFacts(text: string): KernelFacts | undefined {
  const [status = "", devices] = text.split(/^face \|.*$/m);
  const [uid, capabilities, noNewPrivileges] = ["Uid", "CapBnd", "NoNewPrivs"].map(
    (key) => new RegExp(`^${key}:\\s+([0-9a-f]+)`, "m").exec(status)?.[1],
  );
  if (!uid || !capabilities || devices === undefined) return undefined;
  const interfaces = [...devices.matchAll(/^([^\s:]+):/gm)].map(([, name = ""]) => name);
  const files = new Map([...devices.matchAll(/^(\/\S+) (\S+)$/gm)].map(([, path, value]) => [path, value]));
  const placeholders = interfaces.filter((name) => isPlaceholder(name, (path) => files.get(path)));
  return { uid: Number(uid), capabilities, noNewPrivileges: noNewPrivileges === "1", interfaces, placeholders };
}
