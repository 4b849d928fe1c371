import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { storePath } from "../../src/host/provision/packages/store.ts";
import { listFiles } from "../../src/shared/system/files.ts";
import { airlab } from "../support/cli.ts";
import { seedHome } from "../support/engine.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { testSite } from "../support/site.ts";

const { site } = await testSite();
const locked = (set, name) => site.lock.sets[set].packages.find((pkg) => pkg.name === name);

async function homeWithout(...packages) {
  const { home } = testJob(folderWith({}, "家 1 "));
  await seedHome(home.root, ["store"]);
  for (const { hash } of packages) rmSync(storePath(home, hash));
  return { home, env: { AIRLAB_HOME: home.root } };
}

describe("the real clients", () => {
  const small = [locked("debian/base", "netbase"), locked("conda/sim", "zlib"), locked("npm/workbench", "which")];

  test("fetch only what the store lacks", async () => {
    const { env } = await homeWithout(...small);
    expect((await airlab(["fetch", "--json"], { env })).json.fetched).toBe(3);
  });

  test("bytes that are not the locked ones are refused, and leave nothing", async () => {
    const { home, env } = await homeWithout(small[1]);
    const before = await listFiles(home.root);
    const cwd = labFolder({ "lab.lock.json": (text) => text.replaceAll(small[1].hash, `sha256:${"0".repeat(64)}`) });
    expect(await airlab(["fetch"], { env, cwd })).toMatchObject({
      exitCode: 3,
      stderr: expect.stringMatching(/Corrupt download: zlib/),
    });
    expect(await listFiles(home.root)).toEqual(before);
  });

  test("a Debian version that the mirror dropped is refused by --frozen, and locked anew by lock --update", async () => {
    const { env } = await homeWithout();
    const gone = JSON.stringify({ ...small[0], version: "0.1", hash: `sha256:${"0".repeat(64)}` });
    const cwd = labFolder({ "lab.lock.json": (text) => text.replace(JSON.stringify(small[0]), gone) });
    expect((await airlab(["setup", "--frozen"], { env, cwd })).stderr).toMatch(/no longer has netbase 0.1/);
    const { json } = await airlab(["lock", "--json", "--update", "netbase"], { env, cwd });
    expect(json.changes).toContainEqual(expect.objectContaining({ name: "netbase", from: "0.1" }));
  });

  test("packages with no build for the platform are named together, before anything downloads", async () => {
    const add = (text) =>
      text
        .replace("debian: []", "debian: [grub-efi-arm64]")
        .replace("conda: []", "conda: [jq, vs2019_win-64]")
        .replace("npm: []", "npm: [fsevents]");
    const [cwd, env] = [labFolder({ "lab.yaml": add }), { AIRLAB_HOME: folderWith() }];
    expect(await airlab(["setup"], { cwd, env })).toMatchObject({
      exitCode: 2,
      stderr: expect.stringMatching(
        /no build for linux-64:\n.*: grub-efi-arm64\..*\n.*: vs2019_win-64\..*\n.*: fsevents\./,
      ),
    });
    expect(await listFiles(env.AIRLAB_HOME)).toEqual([]);
    expect(readFileSync(join(cwd, "lab.lock.json"), "utf8")).toBe(readFileSync("lab.lock.json", "utf8"));
  });

  test("extra packages of each kind and the baseline OpenCode reach the workbench, without a new build of the simulators", async () => {
    const add = (text) =>
      text
        .replace("debian: []", "debian: [bc]")
        .replace("conda: []", "conda: [jq]")
        .replace("npm: []", "npm: [semver@7]")
        .concat("avx2: false\n");
    const cwd = labFolder({ "lab.yaml": add });
    for (const command of [["fetch"], ["build"], ["up"], ["setup", "--frozen"]]) {
      expect(await airlab(command, { cwd })).toMatchObject({
        exitCode: 2,
        stderr: expect.stringMatching(/stale.*\n.*airlab lock/),
      });
    }
    for (const command of ["lock", "fetch"]) expect(await airlab([command], { cwd })).toMatchObject({ exitCode: 0 });
    expect(readFileSync(join(cwd, "lab.lock.json"), "utf8")).not.toMatch(/:\/\//);
    expect(await airlab(["build"], { cwd })).toMatchObject({
      exitCode: 0,
      stderr: expect.not.stringMatching(/sim-files/),
    });
    const line = "echo 6*7 | bc | jq -e '. == 42' && semver 1.2.3 && opencode --version | grep 1.19.5";
    expect((await airlab(["audit", "--json", "--exec", line], { cwd })).json.verdict).toBe("air-gapped");
  });
});
