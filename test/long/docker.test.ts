import { chownSync, existsSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { $, which } from "zx";
import { diagnoseGpu } from "../../src/host/lab/doctor/gpu.ts";
import { programsFolder } from "../../src/host/lab/engine/private-install.ts";
import { readRecords } from "../../src/host/lab/engine/records.ts";
import { withThrowawayLab } from "../../src/host/lab/throwaway.ts";
import { blobPath, writeBlob } from "../../src/host/provision/images/blobs.ts";
import { inlineFile } from "../../src/host/provision/images/context.ts";
import { planBuild } from "../../src/host/provision/images/plan.ts";
import { readBuildRecord, writeBuildRecord } from "../../src/host/provision/images/record.ts";
import { DEBIAN_KEYRING } from "../../src/host/provision/packages/apt.ts";
import { storePath } from "../../src/host/provision/packages/store.ts";
import { tarStream } from "../../src/host/system/tar-stream.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { airlab, until } from "../support/cli.ts";
import { NOT_ROOT, startDocker } from "../support/docker.ts";
import { seedHome } from "../support/engine.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { INTERPOLATIONS } from "../support/interpolations.ts";
import { mirrorOf, serveFolder } from "../support/mirror.ts";
import { testSite } from "../support/site.ts";

describe.skipIf(NOT_ROOT)("on Debian's Docker (needs root)", () => {
  const env = { AIRLAB_ENGINE: "auto" };
  const offline = ["unshare", "--net"];
  let docker = null;

  beforeAll(async () => {
    docker = await startDocker();
    Object.assign(env, { DOCKER_HOST: docker.address, AIRLAB_HOME: mkdtempSync(join(tmpdir(), "airlab-home-")) });
    await seedHome(env.AIRLAB_HOME, ["store", "images"]);
  });
  afterAll(async () => {
    await docker?.stop();
    rmSync(env.AIRLAB_HOME, { recursive: true, force: true });
  });

  // The test set-up built with no cache on Podman, so this is the second such build.
  test("with no uplink, no cache and another umask, build --check gets Podman's digests, and names a changed file", async () => {
    const { site } = await testSite();
    const { home } = testJob(env.AIRLAB_HOME);
    const record = structuredClone(site.build);
    const { layers } = record.images.sentinel;
    const top = readFileSync(blobPath(home, layers.at(-1).hash), "latin1").replace("sentinel\n\0", "SENTINEL\n\0");
    layers[layers.length - 1] = await writeBlob(home, [Buffer.from(top, "latin1")]);
    record.images.sentinel.digest = hashOf("another");
    await writeBuildRecord(home, record);

    const prefix = [...offline, "sh", "-c", 'umask 077; exec "$@"', "sh"];
    const result = await airlab(["build", "--check", "--json"], { env, prefix, cwd: labFolder() });
    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("Building sim-files") });
    expect(result.json.images).toEqual(site.build.images);
    expect(result.json).toMatchObject({ reproducible: false, bytes: site.build.bytes });
    expect(result.json.differences).toEqual([
      { image: "sentinel", layer: layers.length, files: [{ path: "/etc/airlab/container", change: "content" }] },
    ]);
    expect(await readBuildRecord(home, record.key)).toEqual(record);
  });

  // The full audit on Docker is in offline-workstation.test.ts.
  test("with no uplink, it takes the built layers, and a simulation is air-gapped", async () => {
    const options = { env, prefix: offline, cwd: labFolder() };
    expect((await airlab(["build"], options)).exitCode).toBe(0);
    const { json } = await airlab(
      ["audit", "--json", "--exec", "echo 'module a; endmodule' > a.v && iverilog a.v && vvp a.out"],
      options,
    );
    expect(json).toMatchObject({ verdict: "air-gapped", engine: expect.stringMatching(/^Docker/) });
  });

  test.skipIf(existsSync("/dev/nvidiactl"))(
    "a lab for a GPU starts without one (needs a machine without one)",
    async () => {
      const { site } = await testSite();
      const job = testJob(env.AIRLAB_HOME);
      const lab = { ...site.lab, config: { ...site.lab.config, device: "nvidia" } };
      const found = await withThrowawayLab(job, { ...site, lab, engine: docker.engine }, {}, diagnoseGpu);
      expect(found).toMatchObject({ ok: false, detail: expect.stringContaining("no GPU") });
      expect(job.events).toContainEqual({ type: "notice", text: expect.stringContaining("will run on the CPU") });
    },
  );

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
    const program = join(programsFolder(job.home, site.lock, "conda/engine"), "bin/docker-compose");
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

    // With no airlab command in between, the lab still cannot widen itself, and its attempt is on record.
    const override = "services: { workbench: { volumes: [/etc:/host] } }";
    const widen = `getent hosts compose.invalid; echo '${override}' > compose.override.yaml; for f in compose.yaml .env lab.yaml; do test -w $f && echo $f; done; true`;
    await compose(["-f", "compose.yaml", "up", "--detach"]);
    await until(async () => (await compose(["logs", "sentinel"])).stdout.includes("watching"));
    expect((await compose(["exec", "-T", "workbench", "sh", "-c", widen])).stdout).toMatch(
      /^[\d.]+ +compose\.invalid\n$/,
    );
    expect((await compose(["config"])).stdout).not.toMatch(/\/host\b/);
    await compose(["down"]);
    const { entries } = (await airlab(["journal", "--json"], { env })).json;
    expect(entries.slice(-4)).toMatchObject([
      { kind: "start", purpose: "compose" },
      { host: "compose.invalid" },
      { kind: "stop" },
      { kind: "changed", files: ["compose.override.yaml"] },
    ]);
    expect((await compose(["config"], { AIRLAB_WORKSPACE: folderWith() })).stderr).toContain(
      "run-airlab-env-for-this-workspace",
    );
    expect((await compose(["--env-file", "/dev/null", "config"])).stderr).toContain("airlab build");

    // A mount that came around airlab breaks the seal, and the report names it.
    await compose(["-f", "compose.yaml", "-f", "compose.override.yaml", "up", "--detach"]);
    rmSync(join(cwd, "compose.override.yaml"));
    const widened = await airlab(["status", "--check"], { env, cwd });
    expect([widened.exitCode, widened.stdout]).toEqual([1, expect.stringMatching(/BROKEN[\s\S]*\/etc as \/host/)]);
    const { json: report } = await airlab(["audit", "--json", "--exec", "true"], { env, cwd });
    expect([report.verdict, report.mounts.some(({ target }) => target === "/host")]).toEqual(["leaking", true]);
    expect((await airlab(["exec", "--", "test", "-e", "/host"], { env, cwd })).exitCode).toBe(1);
    await compose(["down"]);

    for (const [text, expected] of INTERPOLATIONS) {
      const file = join(
        folderWith({ "c.json": JSON.stringify({ name: "a", services: { a: { image: "a", labels: { a: text } } } }) }),
        "c.json",
      );
      const { ok, stdout } = await compose(["-f", file, "config", "--format", "json"], { FULL: "v", EMPTY: "" });
      expect(ok ? JSON.parse(stdout).services.a.labels.a.replaceAll("$$", "$") : undefined, text).toBe(expected);
    }

    await airlab(["up"], { env, cwd });
    expect((await compose(["ps", "--services"])).lines().sort()).toEqual(["ollama", "sentinel", "workbench"]);
    await compose(["down"]);
    expect((await status()).state).toBe("down");
  });

  // The image is a stand-in, made of the lab's own Debian and micromamba, since no test may pull one.
  test("a host with no apt or micromamba locks, fetches and bundles with those of a container", async () => {
    const { job, site } = await testSite();
    const locked = (set, name) => site.lock.sets[set].packages.find((pkg) => pkg.name === name);
    const [netbase, zlib] = [locked("debian/base", "netbase"), locked("conda/sim", "zlib")];
    const { folder, keyring } = await mirrorOf(job.home, { debian: [netbase], conda: [zlib] });
    const mirror = await serveFolder(folder, docker.inItsNetwork);
    const recipe = `FROM ${(await planBuild(job.home, site.lab, site.lock)).stages.get("builder").tag}
      RUN cp /build/tools/bin/micromamba /usr/bin/ && rm ${DEBIAN_KEYRING}
      COPY keyring ${DEBIAN_KEYRING}`;
    const context = tarStream([inlineFile("Dockerfile", recipe), inlineFile("keyring", keyring)]);
    const built = await docker.engine.docker.buildImage(context, { t: "clients:test", networkmode: "none" });
    expect(await readRecords(built)).toBeUndefined();

    const programs = folderWith();
    for (const name of ["bash", "unshare"]) symlinkSync(which.sync(name), join(programs, name));
    const bare = {
      ...env,
      ...Object.fromEntries(
        Object.keys(process.env)
          .filter((name) => /proxy/i.test(name))
          .map((name) => [name, undefined]),
      ),
      PATH: programs,
      HOME: folderWith({ ".condarc": `channel_alias: ${mirror}\n` }),
      AIRLAB_DEBIAN_MIRROR: `${mirror}/debian`,
    };
    const run = (args, cwd, more) => airlab([...args, "--json"], { env: { ...bare, ...more }, prefix: offline, cwd });
    const withClients = (image, edit = (text) => text) =>
      labFolder({ "lab.yaml": (text) => `${edit(text)}clients: ${image}\n` });
    for (const { hash } of [netbase, zlib]) rmSync(storePath(testJob(env.AIRLAB_HOME).home, hash));

    const cwd = withClients("clients:test");
    expect((await run(["fetch"], cwd, { AIRLAB_ENGINE: "private" })).stderr).toMatch(
      /has no apt.*no container to run it in/,
    );
    expect((await run(["fetch"], withClients("absent.invalid/clients"))).stderr).toMatch(
      /could not pull[\s\S]*set `clients`/,
    );
    expect((await run(["fetch"], cwd)).json).toMatchObject({ fetched: 2 });

    const extra = (name) => withClients("clients:test", (text) => text.replace("conda: []", `conda: [${name}]`));
    expect((await run(["lock"], extra("zlib"))).json).toMatchObject({
      changes: [{ set: "conda/extra", name: "zlib" }],
    });
    expect((await run(["lock"], extra("jq"))).stderr).toMatch(/no build for linux-64:\n {2}conda\/extra: jq\./);

    const bundle = () => ["bundle", join(folderWith(), "stick"), "--allow-unaudited"];
    const [here, there] = [await airlab([...bundle(), "--json"], { cwd }), await run(bundle(), cwd)];
    expect(there.stderr).toContain("runs in clients:test");
    expect(there.json.version).toBe(here.json.version);
    expect(await docker.engine.docker.listContainers({ all: true })).toEqual([]);
  });
});
