import { chownSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { $ } from "zx";
import { engineToolsOf } from "../../src/engine/private-install.ts";
import { airlab, until } from "../support/cli.ts";
import { NOT_ROOT, startDocker } from "../support/docker.ts";
import { seedHome } from "../support/engine.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testSite } from "../support/site.ts";

describe.skipIf(NOT_ROOT)("on Debian's Docker (needs root)", () => {
  const env = { AIRLAB_ENGINE: "auto" };
  const offline = ["unshare", "--net"];
  let docker = null;

  beforeAll(async () => {
    docker = await startDocker();
    Object.assign(env, { DOCKER_HOST: docker.address, AIRLAB_HOME: mkdtempSync(join(tmpdir(), "airlab-home-")) });
    await seedHome(env.AIRLAB_HOME, ["store"]);
  });
  afterAll(async () => {
    await docker?.stop();
    rmSync(env.AIRLAB_HOME, { recursive: true, force: true });
  });

  test("with no uplink, no cache and another umask, it builds the digests that Podman built", async () => {
    const prefix = [...offline, "sh", "-c", 'umask 077; exec "$@"', "sh"];
    const result = await airlab(["build", "--json"], { env, prefix, cwd: labFolder() });
    expect(result).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("Building sim-files") });
    expect(result.json.images).toEqual((await testSite()).site.build.images);
  }, 1_200_000);

  test("with no uplink, setup ends in air-gapped", async () => {
    const { json, exitCode } = await airlab(["setup", "--json"], { env, prefix: offline, cwd: labFolder() });
    expect(json.exercised.filter(({ ok }) => !ok)).toEqual([]);
    expect(json).toMatchObject({
      verdict: "air-gapped",
      attempts: [],
      context: { tokens: 32768 },
      engine: expect.stringMatching(/^Docker/),
    });
    expect(exitCode).toBe(0);
  });

  test("under sudo, files belong to the workspace's owner, and a leak is caught", async () => {
    const cwd = folderWith();
    chownSync(cwd, 4321, 4321);
    const { json } = await airlab(
      ["audit", "--json", "--exec", "touch made; getent hosts $(hostname) docker.invalid"],
      { env, cwd },
    );
    expect(json).toMatchObject({ verdict: "leaking", attempts: [{ host: "docker.invalid", process: "getent" }] });
    expect(statSync(join(cwd, "made")).uid).toBe(4321);
  });

  test("plain Compose starts the same lab, and never pulls", async () => {
    const { job, site } = await testSite();
    const cwd = labFolder();
    const program = join(engineToolsOf(job.home, site.lock), "bin/docker-compose");
    const compose = (args, more) =>
      $({
        cwd,
        quiet: true,
        nothrow: true,
        env: { PATH: process.env.PATH, HOME: cwd, DOCKER_HOST: docker.address, ...more },
      })`${program} ${args}`;
    const status = async () => (await airlab(["status", "--json"], { env, cwd })).json;
    await airlab(["build"], { env, cwd });

    const absent = await compose(["up", "--detach"], { AIRLAB_SENTINEL_IMAGE: "absent.invalid/sentinel" });
    expect(absent.stderr).toMatch(/No such image/);
    expect(absent.stderr).not.toMatch(/Pulling/);

    expect(await compose(["up", "--detach"])).toMatchObject({ exitCode: 0 });
    await until(async () => (await status()).attempts !== null);
    const up = await status();
    expect(up).toMatchObject({ state: "up", workspace: cwd, attempts: [] });
    expect(up.sealed.filter(({ ok }) => !ok)).toEqual([]);
    expect(await compose(["exec", "-T", "workbench", "touch", "/tmp/by-compose"])).toMatchObject({ exitCode: 0 });
    expect((await airlab(["exec", "--", "test", "-e", "/tmp/by-compose"], { env, cwd })).exitCode).toBe(0);
    await compose(["down"]);

    await airlab(["up"], { env, cwd });
    expect((await compose(["ps", "--services"])).lines().sort()).toEqual(["ollama", "sentinel", "workbench"]);
    await compose(["down"]);
    expect((await status()).state).toBe("down");
  });
});
