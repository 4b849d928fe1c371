import type { ContainerCreateOptions, HostConfig } from "dockerode";
import { stringify } from "yaml";
import type { Engine } from "./engine.ts";

/** Podman knows a GPU by its CDI name. Docker asks the NVIDIA toolkit, which needs no CDI file. */
const CDI_NAME = "nvidia.com/gpu=all";

export function addGpu({ HostConfig: host = {} }: ContainerCreateOptions, kind: Engine["kind"]): void {
  host.DeviceRequests = [
    kind === "podman"
      ? { Driver: "cdi", DeviceIDs: [CDI_NAME] }
      : { Driver: "nvidia", Count: -1, Capabilities: [["gpu"]] },
  ];
}

/** The same request, as a file that Compose lays over compose.yaml. */
export function gpuOverride(kind: Engine["kind"]): string {
  const reservations = { devices: [{ driver: "nvidia", count: "all", capabilities: ["gpu"] }] };
  const ollama = kind === "podman" ? { devices: [CDI_NAME] } : { deploy: { resources: { reservations } } };
  return stringify({ services: { ollama } });
}

/** Each device of a container, as the seal names it: a path, a CDI name, or a driver with its capabilities. */
export function devicesOf({ Devices, DeviceRequests }: HostConfig): string[] {
  return [
    ...(Devices ?? []).map(({ PathOnHost }: { PathOnHost: string }) => PathOnHost),
    ...(DeviceRequests ?? []).flatMap(({ Driver, DeviceIDs, Capabilities }) =>
      Driver === "cdi" ? (DeviceIDs ?? []) : `${Driver || "default"} (${Capabilities?.flat().join() ?? ""})`,
    ),
  ];
}

/** A request for NVIDIA's GPUs, or a node that Podman resolves it to. */
export function isGpu(device: string): boolean {
  const nodes = /^\/dev\/(nvidia(\d+|ctl|-uvm|-uvm-tools|-modeset|-caps\/nvidia-cap\d+)|dri\/(card|renderD)\d+|dxg)$/;
  return device === CDI_NAME || device === "nvidia (gpu)" || nodes.test(device);
}

export const GPU_REMEDY = "Install NVIDIA's driver and Container Toolkit; see docs/models.md. Then run `airlab down`.";
