import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { $ } from "zx";
import { privatePaths } from "../../src/host/lab/engine/private-config.ts";
import { airlab, sh } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";
import { testJob } from "../support/home.ts";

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
  const commands = await $`ps -e -ww -o args=`.lines();
  expect(
    commands.filter((line) => line.includes(privatePaths(testJob().home).run) && line.includes("--exec ")),
  ).toEqual([]);
  expect(await status()).toMatchObject({ state: "down", engine: null });
  const again = await sh("cat ~/note", { cwd: workspace });
  expect(again.stdout, again.stderr).toBe("kept\n");
});
