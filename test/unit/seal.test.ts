import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { verdictOf } from "../../src/host/audit/verdict.ts";
import { analyzeSeal } from "../../src/host/lab/seal/analyze.ts";
import { parseKernelFacts } from "../../src/host/lab/seal/facts.ts";
import { mountsOf } from "../../src/host/lab/seal/mounts.ts";
import { findSocket } from "../../src/host/lab/seal/sockets.ts";
import { folderWith } from "../support/folders.ts";
import { filesOf, PLACEHOLDERS } from "../support/placeholders.ts";

const kernel = {
  uid: 1000,
  capabilities: "0000000000000000",
  noNewPrivileges: true,
  interfaces: ["lo"],
  placeholders: [],
};
const container = (service, own) => ({
  service,
  id: `${service}-id`,
  name: `lab-${service}-1`,
  image: `sha256:${service}`,
  networkMode: "container:sentinel-id",
  networks: [],
  namespaces: { PID: "container:lab-sentinel-1", IPC: "private" },
  privileged: false,
  readOnly: true,
  capabilitiesAdded: [],
  securityOptions: ["no-new-privileges"],
  devices: [],
  mounts: [{ source: "/project", target: "/workspace", writable: true }],
  kernel,
  ...own,
});
const sentinel = {
  networkMode: "none",
  namespaces: {},
  capabilitiesAdded: ["NET_ADMIN"],
  kernel: { ...kernel, capabilities: "81004" },
};

function failures(changes, mounts) {
  const services = ["sentinel", "ollama", "workbench"];
  const facts = services.map((name) => container(name, { ...(name === "sentinel" && sentinel), ...changes[name] }));
  const images = Object.fromEntries(services.map((name) => [name, `sha256:${name}`]));
  const checks = analyzeSeal(facts, { images, mounts: mounts ?? mountsOf(facts) });
  return checks.filter(({ ok }) => !ok).map(({ id }) => id);
}

test("the lab as shipped is sealed", () => expect(failures({})).toEqual([]));

test.each([
  ["loopback-only", { sentinel: { networkMode: "host" } }],
  ["loopback-only", { sentinel: { networks: ["bridge"] } }],
  ["loopback-only", { workbench: { networkMode: "container:someone-else" } }],
  ["loopback-only", { workbench: { networkMode: "none" } }],
  ["loopback-only", { ollama: { kernel: { ...kernel, interfaces: ["lo", "eth0"] } } }],
  ["own-namespaces", { workbench: { namespaces: { PID: "host" } } }],
  ["own-namespaces", { ollama: { namespaces: { IPC: "container:someone-else" } } }],
  ["unprivileged", { workbench: { privileged: true } }],
  ["unprivileged", { workbench: { readOnly: false } }],
  ["unprivileged", { workbench: { securityOptions: ["seccomp=unconfined"] } }],
  ["unprivileged", { workbench: { devices: ["/dev/ttyUSB0"] } }],
  ["unprivileged", { workbench: { kernel: { ...kernel, noNewPrivileges: false } } }],
  ["capabilities", { workbench: { capabilitiesAdded: ["NET_ADMIN"] } }],
  ["capabilities", { sentinel: { capabilitiesAdded: ["SYS_ADMIN"] } }],
  ["capabilities", { ollama: { kernel: { ...kernel, capabilities: "2000" } } }],
  ["no-host-socket", { ollama: { mounts: [{ source: "/s", target: "/s", socket: "/s" }] } }],
  ["no-host-socket", { workbench: { mounts: [{ source: "/run", target: "/host" }] } }],
  ["locked-images", { workbench: { image: "sha256:other" } }],
  ["locked-images", { sentinel: { mounts: [{ source: "/mine", target: "/opt/airlab/sentinel.mjs" }] } }],
])("%s fails for %j", (id, changes) => expect(failures(changes)).toEqual([id]));

const listed = ["sentinel", "ollama", "workbench"].map((service) => ({
  service,
  source: "/project",
  target: "/workspace",
  writable: true,
}));
test.each([
  ["one more", listed.slice(1)],
  ["another source", listed.with(2, { ...listed[2], source: "/other" })],
  ["another place", listed.with(2, { ...listed[2], target: "/other" })],
  ["a writable one that is listed as read-only", listed.with(2, { ...listed[2], writable: false })],
  ["a refused one", listed.with(2, { ...listed[2], refusal: "which is state" })],
  ["a guard that is missing", [...listed, { ...listed[2], target: "/workspace/lab.yaml", required: true }]],
])("the mounts are held to an exact list: %s", (_, mounts) => {
  expect([failures({}, listed), failures({}, mounts)]).toEqual([[], ["approved-mounts"]]);
});

test("the kernel's facts are read whole, or not at all", () => {
  const text = "Uid:\t5\t5\nCapBnd:\t00ff\nNoNewPrivs:\t1\nInter-| Receive\nface |bytes\nlo: 0 0\neth0: 1 1\n";
  expect(parseKernelFacts(text)).toEqual({
    uid: 5,
    capabilities: "00ff",
    noNewPrivileges: true,
    interfaces: ["lo", "eth0"],
    placeholders: [],
  });
  fc.assert(
    fc.property(
      fc.nat(text.indexOf("face")),
      fc.string(),
      (end, junk) => parseKernelFacts(text.slice(0, end) + junk) === undefined,
    ),
    { seed: 1 },
  );
});

function kernelWith(links) {
  const rows = Object.keys(links).map((name) => `${name}: 0 0\n`);
  const files = Object.entries(filesOf(links)).map(([path, text]) => `/sys/class/net/${path} ${text}`);
  return parseKernelFacts(
    `Uid:\t5\nCapBnd:\t0\nNoNewPrivs:\t1\nface |bytes\nlo: 0 0\n${rows.join("")}${files.join("")}`,
  );
}

test("the kernel's placeholders leave the lab sealed, unless a mount could have forged them", () => {
  const kernel = kernelWith(PLACEHOLDERS);
  expect(kernel.placeholders).toEqual(Object.keys(PLACEHOLDERS));
  expect(failures({ sentinel: { kernel }, ollama: { kernel }, workbench: { kernel } })).toEqual([]);
  const mounts = [{ source: "/project", target: "/sys/class" }];
  expect(failures({ sentinel: { kernel, mounts } })).toEqual(["loopback-only"]);
});

test.each([
  ["is up", "tunl0", { flags: "0x81" }],
  ["has a far end", "sit0", { broadcast: "c0:00:02:01" }],
  ["has an address", "gretap0", { address: "02:00:00:00:00:01" }],
  ["has a peer", "erspan0", { iflink: "3" }],
  ["is of another kind", "gre0", { type: "65534" }],
  ["hides its state", "ip6tnl0", { flags: "" }],
  ["has another name", "tunl1", PLACEHOLDERS.tunl0],
])("an interface that is like a placeholder, but %s, breaks the seal", (_, name, change) => {
  const kernel = kernelWith({ ...PLACEHOLDERS, [name]: { ...PLACEHOLDERS[name], ...change } });
  expect(failures({ workbench: { kernel } })).toEqual(["loopback-only"]);
});

test("a socket is found at any depth, but not through a link", async () => {
  const folder = folderWith({ "a/深い/file": "", "b/file": "" });
  const server = createServer().listen(join(folder, "a/深い/s"));
  await once(server, "listening");
  symlinkSync(join(folder, "a"), join(folder, "b/link"));
  expect([await findSocket(folder), await findSocket(join(folder, "b"))]).toEqual([
    join(folder, "a/深い/s"),
    undefined,
  ]);
  server.close();
});

test("the verdict is air-gapped only when each claim has evidence", () => {
  const [good, bad] = [[{ ok: true }], [{ ok: true }, { ok: false }]];
  const verdict = (changes) => verdictOf({ sealed: good, watched: good, exercised: good, attempts: [], ...changes });
  expect(verdict({})).toBe("air-gapped");
  expect(verdict({ sealed: bad, watched: [] })).toBe("leaking");
  expect(verdict({ attempts: [{}], exercised: bad })).toBe("leaking");
  for (const changes of [{ watched: bad }, { exercised: bad }, { sealed: [] }, { watched: [] }, { exercised: [] }]) {
    expect(verdict(changes)).toBe("inconclusive");
  }
});
