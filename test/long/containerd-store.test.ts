import { createReadStream, rmSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { readRecords } from "../../src/host/lab/engine/records.ts";
import { blobPath } from "../../src/host/provision/images/blobs.ts";
import { buildImages } from "../../src/host/provision/images/build.ts";
import { inlineFile } from "../../src/host/provision/images/context.ts";
import { idInEngine, load } from "../../src/host/provision/images/load.ts";
import { IMAGE_NAMES } from "../../src/host/provision/images/names.ts";
import { planStages } from "../../src/host/provision/images/stages.ts";
import { tarStream } from "../../src/host/system/tar-stream.ts";
import { thisMachine } from "../../src/host/transfer/install/this-machine.ts";
import { readInstalled } from "../../src/host/transfer/install/versions.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { airlab } from "../support/cli.ts";
import { NOT_ROOT, startDocker } from "../support/docker.ts";
import { seedHome } from "../support/engine.ts";
import { exported } from "../support/exported.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { testSite } from "../support/site.ts";

describe.skipIf(NOT_ROOT)("on Debian 13's Docker, with the containerd image store (needs root)", () => {
  let docker = null;
  const emptyHome = () => ({ AIRLAB_ENGINE: docker.address, AIRLAB_HOME: folderWith() });
  const prefix = ["unshare", "--net"];

  beforeAll(async () => {
    docker = await startDocker({ containerdStore: true });
  });
  afterAll(() => docker?.stop());

  test("the store is detected, and an image is known however it came", async () => {
    const { engine } = docker;
    expect([engine.hasContainerdStore, (await testSite()).site.engine.hasContainerdStore]).toEqual([true, false]);
    const { job, build, file } = await exported();
    const { sentinel, ollama, workbench } = build.images;
    expect(await readRecords(await engine.docker.loadImage(file))).toBeUndefined();
    for (const { tag } of [sentinel, ollama]) await engine.docker.getImage(tag).remove();
    const open = async (hash) => createReadStream(blobPath(job.home, hash));
    await load(job, engine, sentinel, open);
    // With no manifest, as an earlier airlab loaded it. Its tag is not one whose layers count as present.
    await load(job, { ...engine, hasContainerdStore: false }, ollama, open);
    for (const image of [sentinel, ollama, workbench]) {
      const { Id } = await engine.docker.getImage(image.tag).inspect();
      expect([await idInEngine(engine, image), Id === image.digest]).toEqual([Id, false]);
    }
  });

  // As on an Arm Mac, the other way round. Docker 28 and later could not build on a loaded stage of the lab's platform.
  test("for another platform, the stages are the engine's own kind, and the images are the lab's", async () => {
    const { engine } = docker;
    const recipe = [
      "FROM scratch AS files\nCOPY file /out/first",
      "FROM scratch AS workbench-tools\nCOPY --from=files /out/ /",
      "FROM workbench-tools AS tool\nCOPY file /out/second",
      "FROM workbench-tools AS workbench\nCOPY --from=tool /out/ /",
    ];
    const stages = planStages(recipe.join("\n"), [inlineFile("file", "text")]);
    const targets = Object.fromEntries(IMAGE_NAMES.map((name) => [name, stages.get("workbench")]));
    const plan = { key: hashOf("foreign"), platform: "linux-aarch64", stages, targets };
    const { workbench } = (await buildImages(testJob(folderWith()), engine, plan)).images;
    const kindOf = async ({ tag }) => (await engine.docker.getImage(tag).inspect()).Architecture;
    const images = [...["files", "workbench-tools", "tool"].map((name) => stages.get(name)), workbench];
    expect(await Promise.all(images.map(kindOf))).toEqual(["amd64", "amd64", "amd64", "arm64"]);
    const container = await engine.docker.createContainer({ Image: workbench.tag, Cmd: ["never-started"] });
    expect(String(await buffer(await container.getArchive({ path: "/second" })))).toContain("text");
    await container.remove();
  });

  test("a bundle installs and passes the full audit, gives back a layer for an update, and is pruned", async () => {
    const [env, stick] = [{ ...emptyHome(), HOME: folderWith() }, join(folderWith(), "stick")];
    expect(await airlab(["bundle", stick, "--allow-unaudited"])).toMatchObject({ exitCode: 0 });
    const installed = await airlab(["install", stick, "--allow-unsigned", "--json"], { env, prefix });
    expect(installed.json, installed.stderr).toMatchObject({ verdict: "air-gapped", isCurrent: true });

    vi.stubEnv("AIRLAB_ENGINE", docker.address);
    const job = testJob(env.AIRLAB_HOME);
    const { current } = await readInstalled(job.home);
    const { sentinel } = current.manifest.build.images;
    const { hash } = sentinel.layers.at(-1);
    expect(hashOf(await buffer(thisMachine.readLayer(job, current, hash)))).toBe(hash);
    await thisMachine.dropImages(job, new Set());
    vi.unstubAllEnvs();
    expect(await idInEngine(docker.engine, sentinel)).toBeUndefined();
  });

  test("stages built there give Podman's digests, and the same layers with other settings break the seal", async () => {
    const { build } = (await testSite()).site;
    const options = { env: emptyHome(), prefix, cwd: labFolder() };
    await seedHome(options.env.AIRLAB_HOME, ["store", "images"]);
    // Debian itself, and the packages that the sentinel adds to it. All stages would take minutes more.
    const { home } = testJob(options.env.AIRLAB_HOME);
    for (const index of [0, 2]) rmSync(blobPath(home, build.images.sentinel.layers[index].hash));
    const built = await airlab(["build", "--json"], options);
    expect(built).toMatchObject({
      exitCode: 0,
      stderr: expect.stringMatching(/Building base-files.*Building sentinel-files/s),
    });
    expect(built.json.images).toEqual(build.images);

    const { tag } = build.images.workbench;
    const context = tarStream([inlineFile("Dockerfile", `FROM ${tag}\nENV NODE_OPTIONS=--require=/workspace/a.js`)]);
    expect(await readRecords(await docker.engine.docker.buildImage(context, { t: tag }))).toBeUndefined();
    const { json } = await airlab(["audit", "--json", "--exec", "true"], options);
    expect(json.sealed.filter(({ ok }) => !ok)).toMatchObject([{ id: "locked-images" }]);
  });
});
