import { homedir } from "node:os";
import { dirname, posix, resolve } from "node:path";
import type { ContainerCreateOptions, MountSettings } from "dockerode";
import { badInput } from "../../../shared/error.ts";
import type { ImageName } from "../../provision/images/names.ts";
import type { Mount } from "../mounts/mount.ts";
import type { ComposeFile, Service } from "./compose-file.ts";
import { interpolate, type Variables } from "./interpolate.ts";
import { STAND_INS, shellVariables } from "./own-variables.ts";

const containerName = (project: string, service: string): string => `${project}-${service}-1`;

/** What Compose would ask the engine for, with Compose's labels, so that `docker compose ps` and `down` see it. */
export function containerOptions(
  compose: ComposeFile,
  name: ImageName,
  project: string,
  variables: Variables,
): ContainerCreateOptions {
  const service = expandServices(compose, variables)[name];
  const namespace = (mode?: string) =>
    mode?.replace(/^service:(.+)/, (_, other) => `container:${containerName(project, other)}`);
  // Engines refuse these on the host's network. The seal gives the better reason, before anything starts.
  if (service.network_mode === "host") Object.assign(service, { sysctls: {}, hostname: undefined });
  return {
    name: containerName(project, name),
    Image: service.image,
    Cmd: service.command,
    User: service.user,
    Hostname: service.hostname,
    Env: Object.entries(service.environment).map(([key, value]) => `${key}=${value}`),
    Labels: {
      ...service.labels,
      "com.docker.compose.project": project,
      "com.docker.compose.service": name,
      "com.docker.compose.container-number": "1",
      "com.docker.compose.oneoff": "False",
      "com.docker.compose.config-hash": "airlab",
    },
    HostConfig: {
      NetworkMode: namespace(service.network_mode),
      PidMode: namespace(service.pid),
      IpcMode: namespace(service.ipc),
      Privileged: service.privileged,
      ReadonlyRootfs: service.read_only,
      CapAdd: service.cap_add,
      CapDrop: service.cap_drop,
      SecurityOpt: service.security_opt,
      Sysctls: service.sysctls,
      Devices: service.devices.map((device) => {
        const [PathOnHost, PathInContainer = PathOnHost, CgroupPermissions = "rwm"] = device.split(":");
        return { PathOnHost, PathInContainer, CgroupPermissions };
      }),
      Tmpfs: Object.fromEntries(
        service.tmpfs.map((entry) => entry.split(":")).map(([path, options = ""]) => [path, options]),
      ),
      Mounts: compose.services[name].volumes.map((volume) => mountSettings(mountOf(compose, name, volume, variables))),
    },
  };
}

export function mountSettings({ source, target, writable }: Mount): MountSettings {
  return { Type: "bind", Source: source, Target: target, ReadOnly: !writable };
}

/** As in Compose, the shell's variables come before those of .env. */
function expand<T>(compose: ComposeFile, part: T, variables: Variables): T {
  const all = { ...compose.saved, ...shellVariables(), ...STAND_INS, ...variables };
  return JSON.parse(JSON.stringify(part), (_, value) => (typeof value === "string" ? interpolate(value, all) : value));
}

export function expandServices(
  compose: ComposeFile,
  variables: Variables,
): Record<ImageName, Omit<Service, "extends">> {
  const own = Object.entries(compose.services).map(([name, { extends: _, ...service }]) => [name, service]);
  return expand(compose, Object.fromEntries(own), variables);
}

export function declaredMounts(compose: ComposeFile, variables: Variables): Mount[] {
  return Object.entries(compose.services).flatMap(([name, { volumes }]) =>
    volumes.map((volume) => mountOf(compose, name, volume, variables)),
  );
}

export function mountOf(
  compose: ComposeFile,
  service: string,
  typed: Service["volumes"][number],
  variables: Variables,
): Mount {
  const volume = expand(compose, typed, variables);
  const [source = "", target = "", mode] =
    typeof volume === "string" ? volume.split(":") : [volume.source, volume.target, volume.read_only ? "ro" : "rw"];
  // Compose takes a short form that starts with a name for a volume of the engine's.
  const isPath = typeof volume === "string" ? /^[/.~]/.test(source) : source !== "";
  if (!isPath) {
    throw badInput(
      `In ${compose.file}, the mount of ${target} has no path of this machine, but "${source}".`,
      "Set its variable, in the shell or in .env, to a path that starts with / or ./",
    );
  }
  return {
    service,
    source: resolve(dirname(compose.file), source.replace(/^~(?=\/|$)/, homedir)),
    target: posix.resolve("/", target),
    writable: mode !== "ro",
  };
}
