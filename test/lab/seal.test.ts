import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test } from "vitest";
import { $ } from "zx";
import { removeLabs } from "../../src/host/lab/lasting.ts";
import { findLabs } from "../../src/host/lab/projects.ts";
import { airlab } from "../support/cli.ts";
import { NOT_ROOT } from "../support/docker.ts";
import { containersOf } from "../support/engine.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testSite } from "../support/site.ts";

const { job, site } = await testSite();
afterEach(() => removeLabs(job, site.engine));

const auditIn = (cwd, ...more) => airlab(["audit", "--json", "--exec", "touch ran", ...more], { cwd });
const failedChecks = ({ json }) => json.sealed.filter(({ ok }) => !ok).map(({ id }) => id);
const onWorkbench = (lines) => (text) => `${text}    ${lines}\n`;

async function listenAt(path) {
  const server = createServer().listen(path);
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return path;
}

test.each([
  ["the host's network", "loopback-only", (text) => text.replace("network_mode: none", "network_mode: host")],
  ["the host's processes", "own-namespaces", onWorkbench("pid: host")],
  ["processes that the sentinel cannot see", "own-namespaces", (text) => text.replace("  pid: service:sentinel\n", "")],
  ["privilege", "unprivileged", onWorkbench("privileged: true")],
  ["a capability", "capabilities", onWorkbench("cap_add: [NET_RAW]")],
  ["capabilities that were never dropped", "capabilities", onWorkbench("cap_drop: []")],
  [
    "the engine's socket",
    "no-host-socket",
    onWorkbench(`  - ${site.engine.address.replace("unix://", "")}:/run/docker.sock:ro`),
  ],
  [
    "another image",
    "locked-images",
    (text) => text.replace(/\$\{AIRLAB_WORKBENCH_IMAGE.*/, site.build.images.sentinel.tag),
  ],
])("%s breaks the seal, and nothing runs", async (_, id, edit) => {
  const cwd = labFolder({ "compose.yaml": edit });
  const result = await auditIn(cwd);
  expect(result.json).toMatchObject({ verdict: "leaking", exercised: [] });
  expect(failedChecks(result)).toContain(id);
  expect(result.exitCode).toBe(1);
  expect(existsSync(join(cwd, "ran"))).toBe(false);
  expect(await containersOf(site.engine, job.home)).toEqual([]);
});

test("a socket in the workspace stops both the audit and the lab", async () => {
  const cwd = folderWith({ "deep/er/file": "" });
  const socket = await listenAt(join(cwd, "deep/er/agent.sock"));
  expect(failedChecks(await auditIn(cwd))).toEqual(["no-host-socket"]);
  expect(failedChecks(await airlab(["audit", "--json", "--workspace", cwd]))).toEqual(["no-host-socket"]);
  expect(await airlab(["up"], { cwd })).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(socket) });
});

test.skipIf(NOT_ROOT)("an interface added to the lab that is up fails status and the audit (needs root)", async () => {
  const cwd = folderWith();
  await airlab(["up"], { cwd });
  const { State } = await (await findLabs(job, site.engine))[0].containers.sentinel.inspect();
  // Both ends stay inside the lab's own namespace.
  await $`nsenter --net --target ${State.Pid} ip link add way0 type veth peer name way1`;
  expect(failedChecks(await airlab(["status", "--json"]))).toEqual(["loopback-only"]);
  const result = await auditIn(cwd);
  expect(result.json.verdict).toBe("leaking");
  expect(JSON.stringify(result.json.sealed)).toMatch(/lab that is up.*way0/);
});

test("--image audits another image, and never pulls", async () => {
  const cwd = folderWith();
  const inImage = (line, image = site.build.images.ollama.tag) =>
    airlab(["audit", "--json", "--image", image, "--exec", line], { cwd });
  expect((await inImage("test -d /opt/ollama && test ! -d /opt/sim")).json.verdict).toBe("air-gapped");
  expect((await inImage("getent hosts image.invalid")).json).toMatchObject({
    verdict: "leaking",
    attempts: [{ host: "image.invalid" }],
  });
  expect(await inImage("true", "absent.invalid/image:1")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/never pulls/),
  });
});

test("a line that fails, hangs or leaves a process is inconclusive; --out gets the reports", async () => {
  const cwd = folderWith();
  const failedSteps = async (...args) => {
    const { json, exitCode } = await airlab(["audit", "--json", "--exec", ...args], { cwd });
    expect([json.verdict, exitCode]).toEqual(["inconclusive", 3]);
    return json.exercised.filter(({ ok }) => !ok).map(({ id }) => id);
  };
  expect(await failedSteps("exit 1", "--out", "報告 1")).toEqual(["exec"]);
  expect(await failedSteps("sleep 600", "--timeout", "1s")).toEqual(["exec", "children"]);
  expect(readdirSync(join(cwd, "報告 1"))).toEqual(["report.html", "report.json", "report.xml"]);
});

test("the default lab says that sukimasim is not installed", async () => {
  expect((await airlab(["status"])).stdout).toMatch(/^sukimasim +not installed$/m);
  const { json } = await airlab(["audit", "--json", "--exec", "! command -v sukimasim"], { cwd: folderWith() });
  expect(json).toMatchObject({ verdict: "air-gapped", versions: { sukimasim: "not installed" } });
});
