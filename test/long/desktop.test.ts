import { afterEach, expect, test } from "vitest";
import { removeLabs } from "../../src/host/lab/lasting.ts";
import { airlab, sh } from "../support/cli.ts";
import { desktopBefore, IN_MACHINE } from "../support/desktop.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testSite } from "../support/site.ts";

const { job, site } = await testSite();
afterEach(() => removeLabs(job, site.engine));

async function onDesktop(inMachine, { distro = "", system } = {}) {
  return { AIRLAB_ENGINE: await desktopBefore(site.engine.address, inMachine, system), WSL_DISTRO_NAME: distro };
}
const audit = async (options) => (await airlab(["audit", "--json", "--exec", "true"], options)).json;

test.each([
  ["a Mac", IN_MACHINE.mac, ""],
  ["WSL", IN_MACHINE.wsl, "Debian"],
])("on %s, the lab starts, is found again, and is air-gapped", async (_, inMachine, distro) => {
  const cwd = labFolder();
  const options = { cwd, env: await onDesktop(inMachine, { distro }) };
  expect(await sh("touch /tmp/same-lab", options)).toMatchObject({ exitCode: 0 });
  expect(await sh("test -e /tmp/same-lab", options)).toMatchObject({ exitCode: 0 });
  expect(await airlab(["status", "--check"], options)).toMatchObject({ exitCode: 0 });
  const report = await audit(options);
  expect(report).toMatchObject({ verdict: "air-gapped", engine: expect.stringContaining("Docker Desktop") });
  expect(report.mounts).toContainEqual({ service: "workbench", source: cwd, target: "/workspace", writable: true });
});

test.each([
  ["another folder of the host", () => IN_MACHINE.mac(folderWith()), /mounts \/tmp\/\S+ as \/workspace/],
  ["the virtual machine's own folder of that name", () => undefined, /virtual machine\)\/tmp\/\S+ as \/workspace/],
  ["a folder of sockets", (path) => `/socket_mnt${path}`, /socket_mnt\S+ as \/workspace/],
])("a workspace that is really %s breaks the seal", async (_, place, detail) => {
  const cwd = folderWith();
  const instead = place(cwd);
  const report = await audit({ cwd, env: await onDesktop((path) => (path === cwd ? instead : IN_MACHINE.mac(path))) });
  expect(report).toMatchObject({ verdict: "leaking", exercised: [] });
  expect(report.sealed.find(({ id }) => id === "approved-mounts").detail).toMatch(detail);
});

test("on any other engine, /host_mnt is just a folder", async () => {
  const report = await audit({ cwd: folderWith(), env: await onDesktop(IN_MACHINE.mac, { system: "Debian" }) });
  expect(report.verdict).toBe("leaking");
  expect(report.sealed.find(({ id }) => id === "approved-mounts").detail).toContain("mounts /host_mnt/");
});
