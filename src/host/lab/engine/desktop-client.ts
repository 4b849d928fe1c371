import type Dockerode from "dockerode";
import { hostPathOf, IN_VIRTUAL_MACHINE } from "./desktop-paths.ts";

const isBind = ({ Type }: { Type: string }) => Type === "bind";

/** Makes a client of Docker Desktop give each bind's source as the host has it, in lists and inspections. */
export function showHostPaths(docker: Dockerode): void {
  const [list, get] = [docker.listContainers.bind(docker), docker.getContainer.bind(docker)];

  async function listContainers(options?: Dockerode.ContainerListOptions): Promise<Dockerode.ContainerInfo[]> {
    const containers = await list(options);
    for (const { Mounts, Labels } of containers) {
      for (const mount of Mounts.filter(isBind)) mount.Source = hostPathOf(mount, Labels);
    }
    return containers;
  }

  // In an inspection, Desktop hides its labels, and may have put their word in a source's place. So the list decides.
  async function withListedSources(details: Dockerode.ContainerInspectInfo): Promise<Dockerode.ContainerInspectInfo> {
    const [listed] = await listContainers({ all: true, filters: { id: [details.Id] } });
    for (const mount of details.Mounts.filter(isBind)) {
      const same = listed?.Mounts.find(({ Destination }) => Destination === mount.Destination);
      mount.Source = same?.Source ?? IN_VIRTUAL_MACHINE + mount.Source;
    }
    return details;
  }

  // createContainer gets its handle here too.
  function getContainer(id: string): Dockerode.Container {
    const inspect = (options?: Dockerode.ContainerInspectOptions) => get(id).inspect(options).then(withListedSources);
    return Object.assign(get(id), { inspect });
  }

  Object.assign(docker, { listContainers, getContainer });
}
