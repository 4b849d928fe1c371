import { cpSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { $ } from "zx";
import manifest from "../../package.json" with { type: "json" };
import { asset } from "../../src/host/assets.ts";
import { listFiles } from "../../src/shared/system/files.ts";
import { airlab } from "../support/cli.ts";
import { NOT_ROOT } from "../support/docker.ts";
import { seedHome } from "../support/engine.ts";
import { folderWith } from "../support/folders.ts";
import { testSite } from "../support/site.ts";

const UID = 54321;

test.skipIf(NOT_ROOT)(
  "an ordinary user with no subordinate ids builds and runs the lab (needs root to become one)",
  async () => {
    const { site } = await testSite();
    const folder = folderWith({ "work/a.sv": "module a; endmodule\n" }, "利用者 1 ");
    const home = join(folder, "home");
    for (const part of ["package.json", ...manifest.files.filter((name) => name !== "lib")])
      cpSync(asset(part), join(folder, "airlab", part), { recursive: true });
    await seedHome(home, ["store", "images"], { copy: true });
    // Debian's base is the stage that needs other owners, so that one is built again.
    for (const memo of await listFiles(join(home, "images/stages"))) {
      const file = join(home, "images/stages", memo);
      if (readFileSync(file, "utf8").includes(site.build.images.workbench.layers[0].hash)) rmSync(file);
    }
    await $`chown -R ${UID}:${UID} ${folder}`;

    const prefix = ["unshare", "--net", "setpriv", `--reuid=${UID}`, `--regid=${UID}`, "--clear-groups"];
    const cwd = join(folder, "work");
    const run = (...args) =>
      airlab(args, {
        prefix,
        cwd,
        bin: join(folder, "airlab/bin/airlab.js"),
        env: { AIRLAB_HOME: home, AIRLAB_ENGINE: "private", HOME: folder },
      });
    onTestFinished(() => run("down"));

    const built = await run("build", "--json");
    expect(built).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("Building base-files") });
    expect(built.json.images).toEqual(site.build.images);
    const quiet = await run("audit", "--json", "--exec", "iverilog -o made a.sv");
    expect([...quiet.json.watched, ...quiet.json.exercised].filter(({ ok }) => !ok)).toEqual([]);
    expect(quiet.json).toMatchObject({ verdict: "air-gapped", engine: expect.stringContaining("rootless") });
    expect(statSync(join(cwd, "made")).uid).toBe(UID);
    // Here the workbench and the sentinel are the same user.
    await $`mkdir -p ${cwd}/.git/hooks; touch ${cwd}/.git/HEAD; chown -R ${UID}:${UID} ${cwd}`;
    const tries =
      "getent hosts kept.invalid; ! ls /proc/1/root/spool/ && ! touch .git/hooks/a && ! unshare -Urm umount .git/hooks && touch .git/a";
    expect(await run("exec", "--", "sh", "-c", tries)).toMatchObject({ exitCode: 0 });
    expect((await run("down")).stdout).toContain("kept.invalid");
    const leak = await run("audit", "--json", "--exec", "getent hosts rootless.invalid");
    expect(leak.json).toMatchObject({
      verdict: "leaking",
      attempts: [{ host: "rootless.invalid", process: "getent" }],
    });
    expect((await run("exec", "--", "cat", "a.sv")).stdout).toMatch(/^module a/);
    expect((await run("down", "--json")).json.engineStopped).toBe(true);
  },
);
