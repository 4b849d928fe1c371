import { posix } from "node:path";
import { hashOf, splitHash } from "../../../shared/system/hash.ts";
import { realPathOf } from "../../system/real-path.ts";

/** Goes before a path that is not known to be the host's. No such folder exists, so the seal refuses the mount. */
export const IN_VIRTUAL_MACHINE = "/(Docker Desktop's virtual machine)";

/** On macOS and Linux. A Mac's shares are there under their own names too. /socket_mnt holds only forwarded sockets. */
const SHARED = /^\/host_mnt(?=\/|$)|^(?=\/(Users|Volumes|private)\/)/;
const WINDOWS = "/run/desktop/mnt/host";
const TARGET_LABEL = /^(desktop\.docker\.io\/(?:binds|mounts)\/\d+)\/Target$/;

/**
 * The host's path for a mount that Docker Desktop lists by its place in the virtual machine. Desktop keeps the path that
 * it was asked for in a label. Anyone can write a label, so one counts only if it leads to the listed place.
 */
export function hostPathOf(
  { Source, Destination }: { Source: string; Destination: string },
  labels: Record<string, string>,
  distro = process.env.WSL_DISTRO_NAME,
): string {
  const source = posix.resolve("/", Source);
  const asked = Object.entries(labels).flatMap(([key, target]) => {
    const [, prefix] = TARGET_LABEL.exec(key) ?? [];
    const path = prefix && target === Destination && labels[`${prefix}/Source`];
    return path ? posix.resolve("/", path) : [];
  });
  if (!distro && SHARED.test(source)) {
    const shared = source.replace(SHARED, "") || "/";
    return asked.find((path) => realPathOf(path) === realPathOf(shared)) ?? shared;
  }
  return asked.find((path) => distro && placesInWsl(path, distro).includes(source)) ?? IN_VIRTUAL_MACHINE + source;
}

/** A path of a WSL distribution is known by its hash, and one on a Windows drive also by that drive. */
function placesInWsl(asked: string, distro: string): string[] {
  return [asked, realPathOf(asked)].flatMap((path) => [
    `${WINDOWS}/wsl/docker-desktop-bind-mounts/${distro}/${splitHash(hashOf(path)).hex}`,
    ...(/^\/mnt\/[a-z](\/|$)/.test(path) ? [path.replace("/mnt", WINDOWS)] : []),
  ]);
}
