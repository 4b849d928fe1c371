import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { $ } from "zx";
import { privatePaths } from "../../src/host/lab/engine/private-config.ts";
import { airlab } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { testSite } from "../support/site.ts";

const sh = (line, options) => airlab(["exec", "--", "sh", "-c", line], options);
const status = async () => (await airlab(["status", "--json"])).json;

test("its files are the user's, it is not root, and history survives down", async () => {
  const workspace = folderWith({ "rtl/a.sv": "" }, "設計 1 $x ");
  expect((await airlab(["up", "--workspace", workspace])).exitCode).toBe(0);
  const result = await sh("pwd; cat > made; echo kept > ~/note; echo oops >&2; id -u; exit 7", {
    cwd: join(workspace, "rtl"),
    input: "text",
  });
  const uid = process.getuid() === 0 ? 1000 : 0;
  expect(result).toMatchObject({ stdout: `/workspace/rtl\n${uid}\n`, stderr: "oops\n", exitCode: 7 });
  expect(readFileSync(join(workspace, "rtl/made"), "utf8")).toBe("text");
  expect(statSync(join(workspace, "rtl/made")).uid).toBe(process.getuid());
  expect((await sh("touch /opt/x")).stderr).toMatch(/Read-only/);
  expect((await airlab(["exec", "--", "no-such-program"])).exitCode).toBe(127);
  expect(await status()).toMatchObject({ state: "up", workspace, attempts: [] });
  expect((await airlab(["doctor"])).exitCode).toBe(0);

  expect((await airlab(["down", "--json"])).json.engineStopped).toBe(true);
  expect(existsSync(privatePaths(testJob().home).run)).toBe(false);
  expect(await status()).toMatchObject({ state: "down", engine: null });
  expect((await sh("cat ~/note", { cwd: workspace })).stdout).toBe("kept\n");
});

test("the engine recovers from a crash, and from a reboot", async () => {
  const { run } = privatePaths(testJob().home);
  const killEngine = () => process.kill(-Number.parseInt(readFileSync(join(run, "service"), "utf8"), 10), "SIGKILL");
  const cwd = folderWith();
  await sh("echo same > /tmp/mark", { cwd });
  killEngine();
  expect((await sh("cat /tmp/mark", { cwd })).stdout).toBe("same\n");

  // A reboot ends every process with no clean-up, and changes the boot id.
  const { docker } = (await testSite()).site.engine;
  const containers = await Promise.all(
    (await docker.listContainers()).map(({ Id }) => docker.getContainer(Id).inspect()),
  );
  const inits = containers.map(({ State }) => State.Pid);
  const monitors = inits.map((pid) => Number(/^PPid:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]));
  killEngine();
  await $({ nothrow: true, quiet: true })`kill -9 ${monitors} ${inits}`;
  writeFileSync(join(run, "boot"), "an earlier boot");
  expect(await sh("test ! -e /tmp/mark && echo new", { cwd })).toMatchObject({ exitCode: 0, stdout: "new\n" });
});
