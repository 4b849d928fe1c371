import { dirname, resolve } from "node:path";
import type { ContainerCreateOptions, MountSettings } from "dockerode";
import type { ImageName } from "../../provision/images/names.ts";
import type { ComposeFile, Service } from "./compose-file.ts";
import { interpolate, type Variables } from "./interpolate.ts";

const containerName = (project: string, service: string): string => `${project}-${service}-1`;

/** What Compose would ask the engine for, with Compose's labels, so that `docker compose ps` and `down` see it. */
export function containerOptions(
  compose: ComposeFile,
  name: ImageName,
  project: string,
  variables: Variables,
): ContainerCreateOptions {
  const expand = (_: string, value: unknown) => (typeof value === "string" ? interpolate(value, variables) : value);
  const service: Service = JSON.parse(JSON.stringify(compose.services[name]), expand);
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
      Mounts: service.volumes.map((volume) => mount(volume, dirname(compose.file))),
    },
  };
}

function mount(volume: Service["volumes"][number], folder: string): MountSettings {
  if (typeof volume !== "string") {
    return {
      Type: "bind",
      Source: resolve(folder, volume.source),
      Target: volume.target,
      ReadOnly: volume.read_only ?? false,
    };
  }
  const [source = "", target = "", mode] = volume.split(":");
  return mount({ type: "bind", source, target, read_only: mode === "ro" }, folder);
}
