import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { $ } from "zx";
import { privatePaths } from "../../src/host/lab/engine/private-config.ts";
import { airlab, sh } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { testSite } from "../support/site.ts";

test("the engine recovers from a crash, and from a reboot", async () => {
  const { run } = privatePaths(testJob().home);
  const killEngine = () => process.kill(-Number.parseInt(readFileSync(join(run, "service"), "utf8"), 10), "SIGKILL");
  const cwd = folderWith();
  await airlab(["journal"]);
  await sh("echo same > /tmp/mark; (sleep 3; getent hosts orphan.invalid) > /dev/null 2>&1 &", { cwd });
  killEngine();
  const status = () => airlab(["status", "--check", "--json"]);
  expect((await status()).json).toMatchObject({ state: "broken", workspace: cwd, engine: null });
  await expect
    .poll(async () => (await status()).json.earlier, { timeout: 60_000 })
    .toMatchObject([{ host: "orphan.invalid" }]);
  expect((await status()).exitCode).toBe(1);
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
  const { json } = await airlab(["journal", "--json"]);
  const kinds = json.entries.filter(({ workspace }) => workspace === cwd).map(({ kind }) => kind);
  expect([json.ok, kinds]).toEqual([true, ["start", "attempt", "gap", "start"]]);
});
