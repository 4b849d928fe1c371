import { expect, test } from "vitest";
import { addGpu, devicesOf } from "../../src/host/lab/engine/gpu.ts";
import { analyzeSeal } from "../../src/host/lab/seal/analyze.ts";
import { labSchema } from "../../src/host/provision/lab-file/lab-schema.ts";
import { configHash } from "../../src/host/provision/lock/lock-file.ts";
import { requestsOf } from "../../src/host/provision/lock/requests.ts";

test("device picks Ollama's build, and cpu is the same as none", async () => {
  expect(configHash(labSchema.parse({ device: "CPU" }))).toBe(configHash(labSchema.parse({})));
  expect((await requestsOf(labSchema.parse({ device: "NVIDIA" })))["conda/ollama"]).toEqual([
    expect.stringContaining("=cuda_"),
  ]);
  expect(labSchema.safeParse({ device: "amd" }).error.issues[0].message).toContain("cpu or nvidia");
});

function sealAllows(service, hostConfig, device) {
  const lists = { networks: [], capabilitiesAdded: [], securityOptions: [], mounts: [] };
  const facts = { ...lists, service, namespaces: {}, readOnly: true, devices: devicesOf(hostConfig) };
  return analyzeSeal([facts], { images: {}, mounts: [], device }).find(({ id }) => id === "unprivileged").ok;
}

test.each(["docker", "podman"])("the seal allows %s's GPU only on ollama, and only when lab.yaml asks", (kind) => {
  const HostConfig = {};
  addGpu({ HostConfig }, kind);
  expect(sealAllows("ollama", HostConfig, "nvidia")).toBe(true);
  expect(sealAllows("ollama", HostConfig, undefined)).toBe(false);
  expect(sealAllows("workbench", HostConfig, "nvidia")).toBe(false);
});

test.each([
  { Devices: [{ PathOnHost: "/dev/net/tun" }] },
  { Devices: [{ PathOnHost: "/dev/nvidia0/../sda" }] },
  { DeviceRequests: [{ Driver: "cdi", DeviceIDs: ["example.invalid/nic=all"] }] },
  { DeviceRequests: [{ Driver: "other", Capabilities: [["gpu"]] }] },
])("the seal allows no other device: %j", (hostConfig) =>
  expect(sealAllows("ollama", hostConfig, "nvidia")).toBe(false),
);
