import { basename } from "node:path";
import { expect, test } from "vitest";
import { addGpu, devicesOf } from "../../src/host/lab/engine/gpu.ts";
import { analyzeSeal } from "../../src/host/lab/seal/analyze.ts";
import { planBuild } from "../../src/host/provision/images/plan.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { labSchema } from "../../src/host/provision/lab-file/lab-schema.ts";
import { configHash, whyStale } from "../../src/host/provision/lock/lock-file.ts";
import { OLLAMA_CPU, requestsOf } from "../../src/host/provision/lock/requests.ts";
import { updateLock } from "../../src/host/provision/lock/update-lock.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { fakePackage } from "../support/packages.ts";

test("device picks Ollama's build, and cpu is the same as none", async () => {
  expect(configHash(labSchema.parse({ device: "CPU" }))).toBe(configHash(labSchema.parse({})));
  expect((await requestsOf(labSchema.parse({ device: "NVIDIA" })))["conda/ollama"]).toEqual([
    expect.stringContaining("=cuda_"),
  ]);
  expect(labSchema.safeParse({ device: "amd" }).error.issues[0].message).toContain("cpu or nvidia");
});

/** Locks a lab for a GPU, on a mirror whose newest CPU build of Ollama 0.17 is newer than its CUDA build. */
async function lockGpuLab() {
  const builds = ["0.17.7=cpu", "0.17.0=cuda", "0.17.0=cpu"];
  const resolve = async ([spec]) => {
    const [, version, kind] = /^ollama==?([\d.]+)=(\w+)_\*$/.exec(spec);
    const [found] = builds.find((each) => each.startsWith(version) && each.endsWith(kind)).split("=");
    return [fakePackage("libgcc", kind), { ...fakePackage("ollama", `${found}-${kind}`), version: found }];
  };
  const edit = (text) => `${text.replace("ollama: 0.24.0", 'ollama: "0.17"')}device: nvidia\n`;
  const [job, lab] = [testJob(folderWith()), await openLab(undefined, labFolder({ "lab.yaml": edit }))];
  const { lock } = await updateLock(job, { conda: { resolve } }, lab);
  const filesOf = async (lock) =>
    (await planBuild(job.home, lab, lock)).stages.get("ollama-files").files.map(({ path }) => basename(path));
  return { lab, lock, filesOf };
}

test("a GPU lab also gets the CPU back ends of the very same Ollama, and no second copy of a library", async () => {
  const { lock, filesOf } = await lockGpuLab();
  expect((await filesOf(lock)).sort()).toEqual([
    "libgcc-cuda.tgz",
    "ollama",
    "ollama-0.17.0-cpu.tgz",
    "ollama-0.17.0-cuda.tgz",
  ]);
  expect(await requestsOf(labSchema.parse({}))).not.toHaveProperty([OLLAMA_CPU]);
});

test("a GPU lab that was locked without them is still fresh, and builds as it did", async () => {
  const { lab, lock, filesOf } = await lockGpuLab();
  delete lock.sets[OLLAMA_CPU];
  expect(await whyStale(lab, lock)).toBeUndefined();
  expect(await filesOf(lock)).toEqual(["ollama", "libgcc-cuda.tgz", "ollama-0.17.0-cuda.tgz"]);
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
