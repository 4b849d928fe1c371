import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { homeAt } from "../../src/host/home.ts";
import { privatePaths } from "../../src/host/lab/engine/private-config.ts";
import { readEntries } from "../../src/host/lab/journal/segments.ts";
import { partPath } from "../../src/host/transfer/bundle/layout.ts";
import { partsOf } from "../../src/host/transfer/bundle/manifest.ts";
import { readBase } from "../../src/host/transfer/bundle/since.ts";
import { prune } from "../../src/host/transfer/install/prune.ts";
import { rollBack } from "../../src/host/transfer/install/rollback.ts";
import { checkSystem } from "../../src/host/transfer/install/system.ts";
import { uninstall } from "../../src/host/transfer/install/uninstall.ts";
import { listFiles, writeAtomically } from "../../src/shared/system/files.ts";
import { bundleBench, flipBit, manifestIn, stamps, wholeCurrent } from "../support/bundle-bench.ts";
import { NOT_ROOT } from "../support/docker.ts";
import { read } from "../support/folders.ts";
import { driver } from "../support/run-driver.ts";
import { folderMachine, PART_BYTES } from "../support/synthetic-bundle.ts";

const weightsOf = (manifest) => manifest.files.find(({ path }) => path.startsWith("models/blobs"));
const modelName = ({ job }) => read(job.home.models, "manifests/host/library/tiny/latest");

function smallDisk(folder, size) {
  fs.mkdirSync(folder, { recursive: true });
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${size}`, "tmpfs", folder]);
  onTestFinished(() => void execFileSync("umount", [folder]));
  return (larger) => execFileSync("mount", ["-o", `remount,size=${larger}`, folder]);
}

describe("installing", () => {
  test("puts airlab on PATH, once, and keeps the user's start-up files", async () => {
    const bench = await bundleBench();
    const { userHome } = bench.shell;
    fs.mkdirSync(userHome);
    fs.writeFileSync(join(userHome, ".cshrc"), "set history=9");
    const folder = await bench.make("stick");
    const first = await bench.install(folder);
    expect(first.startupFiles).toEqual([join(userHome, ".profile"), join(userHome, ".cshrc")]);
    expect((await bench.install(folder)).filesWritten).toBe(0);
    expect(read(userHome, ".cshrc")).toMatch(/^set history=9\n# Added by airlab.\nsetenv PATH .*\n$/);
    const output = execFileSync("/bin/sh", ["-c", '. "$HOME/.profile"; airlab "a b"'], {
      env: { HOME: userHome, PATH: "/bin" },
    });
    expect(String(output)).toBe(
      `node ran: ${bench.job.home.root}/installed/versions/${first.version}/airlab/dist/cli.mjs a b\n`,
    );
    expect(bench.job.events.some(({ type, done, total }) => type === "bytes" && done === total)).toBe(true);
  });

  test("preflight lists every problem at once, and changes nothing", async () => {
    const bench = await bundleBench();
    const old = await bench.make("old");
    const update = await bench.make("update", { policy: "two" }, { since: await readBase(old) });
    fs.mkdirSync(bench.shell.binFolder, { recursive: true });
    fs.writeFileSync(join(bench.shell.binFolder, "airlab"), "mine");
    const checks = ["memory", "engine"].map((id) => ({ id, title: id, ok: false, detail: "no", remedy: "Fix it." }));
    const failure = (options) =>
      bench.install(update, options, folderMachine({ checks })).catch((error) => error.message);
    expect(await failure()).toMatch(
      /memory: no.*engine: no.*another program.*nothing is installed.*layer 1 of the sentinel/s,
    );
    expect(await failure({ allowLowMemory: true })).not.toContain("memory");
    expect(await listFiles(bench.job.home.root)).toEqual([]);
  });

  test.each(["leaking", "inconclusive"])("a version that is %s here does not become current", async (verdict) => {
    const bench = await bundleBench();
    const { version } = await bench.install(await bench.make("one"));
    const name = modelName(bench);
    const next = await bench.make("two", { policy: "two", weights: "other" });
    expect((await bench.install(next, {}, folderMachine({ verdict }))).isCurrent).toBe(false);
    expect(await wholeCurrent(bench.job.home)).toBe(version);
    expect([modelName(bench), read(bench.job.home.root, "stand-in/latest")]).toEqual([name, version]);
    await expect(rollBack(bench.job, folderMachine())).rejects.toThrow(/no previous version/);
  });

  test("installing again mends a damaged file, and keeps an edited lab.yaml aside", async () => {
    const bench = await bundleBench();
    const folder = await bench.make("stick");
    await bench.install(folder);
    const current = join(bench.job.home.root, "installed/current");
    flipBit(join(current, "airlab/dist/cli.mjs"));
    fs.writeFileSync(join(current, "lab/lab.yaml"), "context: 4096\n");
    expect((await bench.install(folder)).filesWritten).toBe(1);
    await wholeCurrent(bench.job.home);
    expect(read(current, "lab/lab.yaml.edited")).toBe("context: 4096\n");
  });

  test("weights go on from the last sound part", async () => {
    const bench = await bundleBench();
    const folder = await bench.make("stick");
    const manifest = manifestIn(folder);
    const parts = manifest.objects[weightsOf(manifest).hash].parts.map((part) => join(folder, partPath(part)));
    flipBit(parts[3]);
    await expect(bench.install(folder)).rejects.toThrow(/does not match its hash/);
    // Were the first three read again, they would now be refused.
    for (const part of parts.slice(0, 4)) flipBit(part);
    expect((await bench.install(folder)).version).toBe(await wholeCurrent(bench.job.home));
  });
});

describe("updates", () => {
  test("carry only what changed, follow one another, roll back, and are pruned", async () => {
    const bench = await bundleBench();
    const { home } = bench.job;
    fs.mkdirSync(home.history, { recursive: true });
    fs.writeFileSync(join(home.history, "sessions.db"), "mine");
    const history = await stamps(home.history);
    const one = await bench.make("one");
    fs.copyFileSync(join(one, "manifest.json"), join(bench.root, "kept.json"));
    const two = await bench.make("two", { policy: "two" }, { since: await readBase(join(bench.root, "kept.json")) });
    const three = await bench.make("three", { policy: "two", weights: "other" }, { since: await readBase(two) });
    // Three top layers, three configurations and the policy's file.
    expect(partsOf(manifestIn(two))).toHaveLength(7);
    expect((await bench.verify(two)).ok).toBe(true);
    const ids = [one, two, three].map((folder) => manifestIn(folder).version);
    expect(manifestIn(await bench.make("whole", { policy: "two" }, { partBytes: 1 << 20 })).version).toBe(ids[1]);

    await bench.install(one);
    await expect(bench.install(three)).rejects.toThrow(
      new RegExp(
        `update of version ${ids[1]}, and version ${ids[0]} is installed.*layer 3 of the ollama.*rules.yaml`,
        "s",
      ),
    );
    await bench.install(two);
    const name = modelName(bench);
    await bench.install(three);
    expect(modelName(bench)).not.toBe(name);
    await expect(bench.install(one)).rejects.toThrow(/older than the installed one/);

    expect(await prune(bench.job, folderMachine())).toMatchObject({ kept: [ids[2], ids[1]], versions: [ids[0]] });
    expect(await rollBack(bench.job, folderMachine())).toEqual({ version: ids[1], replaced: ids[2] });
    expect([await wholeCurrent(home), modelName(bench)]).toEqual([ids[1], name]);

    await bench.install(one, { allowOlder: true });
    const freed = await prune(bench.job, folderMachine());
    expect(freed.versions).toEqual([ids[2]]);
    expect(freed.bytes).toBeGreaterThan(5 * PART_BYTES);
    expect(await listFiles(join(home.models, "blobs"))).toEqual([weightsOf(manifestIn(one)).path.split("/").at(-1)]);
    expect(await wholeCurrent(home)).toBe(ids[0]);
    expect(await stamps(home.history)).toEqual(history);
  });

  test("carry a layer again when one below it has changed", async () => {
    const bench = await bundleBench();
    const one = await bench.make("one");
    await bench.install(one);
    const two = await bench.make("two", { base: "newer" }, { since: await readBase(one) });
    const { build, objects } = manifestIn(two);
    for (const { hash } of build.images.ollama.layers) expect(objects[hash].parts).toBeDefined();
    expect((await bench.install(two)).isCurrent).toBe(true);
  });

  test("take layers back from an engine that wants them all, and name what the base has lost", async () => {
    const bench = await bundleBench();
    const { home } = bench.job;
    const one = await bench.make("one");
    await bench.install(one);
    const update = async (policy) => bench.make(policy, { policy }, { since: await readBase(one) });
    const { version } = await bench.install(await update("two"), {}, folderMachine({ wantsEveryLayer: true }));

    const three = await update("three");
    const weights = join(home.root, weightsOf(manifestIn(one)).path);
    flipBit(weights);
    await expect(bench.install(three)).rejects.toThrow(/Missing or damaged in its base:\n {2}models\/blobs/);
    flipBit(weights);
    for (const name of fs.readdirSync(join(home.root, "stand-in"))) {
      if (name !== "audits") fs.rmSync(join(home.root, "stand-in", name));
    }
    await expect(bench.install(three)).rejects.toThrow(/layer 1 of the sentinel image, in the engine/);
    await expect(rollBack(bench.job, folderMachine())).rejects.toThrow(/lost its images/);
    expect(await wholeCurrent(home)).toBe(version);
  });

  test("prune keeps weights that a model added on this machine shares", async () => {
    const bench = await bundleBench();
    for (const weights of ["a", "b", "c"]) await bench.install(await bench.make(weights, { weights }));
    const { path, hash } = weightsOf(manifestIn(join(bench.root, "a")));
    fs.writeFileSync(join(bench.job.home.models, "manifests/host/library/tiny/mine"), hash);
    expect((await prune(bench.job, folderMachine())).versions).toHaveLength(1);
    expect(fs.existsSync(join(bench.job.home.root, path))).toBe(true);
  });
});

describe("uninstalling", () => {
  test("removes what bundles brought, and keeps the user's work, models and start-up files", async () => {
    const bench = await bundleBench();
    const { job, shell } = bench;
    const remove = () => uninstall(job, folderMachine(), { shell: { ...shell, binFolder: "/absent" } });
    await expect(remove()).rejects.toMatchObject({ exitCode: 1, message: expect.stringContaining("Nothing is") });
    const latin = Buffer.from("# caf\xe9\r\nset history=9", "latin1");
    fs.mkdirSync(shell.userHome);
    fs.writeFileSync(join(shell.userHome, ".cshrc"), latin);
    for (const weights of ["a", "b"]) await bench.install(await bench.make(weights, { weights }));
    const { path, hash } = weightsOf(manifestIn(join(bench.root, "a")));
    const own = { "models/manifests/host/library/tiny/mine": hash, "workspaces/w/home/note": "" };
    for (const [name, text] of Object.entries(own)) await writeAtomically(join(job.home.root, name), text);

    // An engine that is still at work: it answers, and has a container.
    const { run, socket, current } = privatePaths(job.home);
    for (const folder of [run, current]) fs.mkdirSync(folder, { mode: 0o700 });
    const engine = createServer(({ url }, response) => response.end(url.includes("filters") ? "[]" : "[{}]"));
    await once(engine.listen(socket), "listening");
    vi.stubEnv("AIRLAB_ENGINE", "private");
    onTestFinished(() => void vi.unstubAllEnvs());
    await expect(remove()).rejects.toThrow("still runs");
    engine.close().closeAllConnections();
    fs.rmSync(run, { recursive: true });

    expect(await remove()).toMatchObject({ removed: [join(shell.binFolder, "airlab")] });
    const left = (await listFiles(job.home.root)).filter((name) => !/^(journal|stand-in)\//.test(name));
    expect(left).toEqual([path, ...Object.keys(own)]);
    expect(fs.readFileSync(join(shell.userHome, ".cshrc"))).toEqual(latin);
    expect((await readEntries(job.home, 0)).at(-1)).toMatchObject({ kind: "install", result: "is being removed" });
  });
});

describe("a version from before teams", () => {
  test("is not installed for all users, nor is any in a folder that others can change", async () => {
    const bench = await bundleBench();
    const manifest = manifestIn(await bench.make("old"));
    fs.chmodSync(bench.root, 0o777);
    const checks = await checkSystem(
      { ...bench.job, home: homeAt(bench.job.home.root, join(bench.root, "lib/airlab")) },
      manifest,
    );
    expect(checks).toMatchObject([
      { id: "prefix", ok: false, detail: `Others than you and root can change ${bench.root}.` },
      { id: "system", ok: false },
    ]);
  });
});

describe("interruptions", () => {
  test("installs at the same time take turns", async () => {
    const bench = await bundleBench();
    const run = driver(bench);
    const folders = [await bench.make("one"), await bench.make("two", { policy: "two", weights: "other" })];
    const options = { ...bench.installOptions, allowOlder: true };
    const runs = await Promise.all(
      [...folders, ...folders].map((folder) => run({ home: bench.job.home.root, folder, options })),
    );
    expect(runs.map(({ result, error }) => error ?? result.isCurrent)).toEqual([true, true, true, true]);
    const ids = [await wholeCurrent(bench.job.home)];
    await rollBack(bench.job, folderMachine());
    ids.push(await wholeCurrent(bench.job.home));
    expect(ids.sort()).toEqual(folders.map((folder) => manifestIn(folder).version).sort());
  });

  test("a full stick is named, and what fitted is kept", async ({ skip }) => {
    skip(NOT_ROOT, "needs root, to mount a small disk");
    const bench = await bundleBench();
    const grow = smallDisk(join(bench.root, "stick"), "100k");
    await expect(bench.make("stick")).rejects.toThrow(/too full.*needs at least/);
    grow("500k");
    await expect(bench.make("stick")).rejects.toThrow(/disk is full at/);
    const finished = await stamps(join(bench.root, "stick/parts"));
    expect(Object.keys(finished).length).toBeGreaterThan(5);
    grow("5m");
    expect((await bench.verify(await bench.make("stick"))).ok).toBe(true);
    expect(await stamps(join(bench.root, "stick/parts"))).toMatchObject(finished);
  });

  test("a disk that is full, or fills during an install, leaves the current version whole", async ({ skip }) => {
    skip(NOT_ROOT, "needs root, to mount a small disk");
    const bench = await bundleBench();
    const { home } = bench.job;
    const grow = smallDisk(home.root, "2m");
    const { version } = await bench.install(await bench.make("one"));
    const next = await bench.make("two", { policy: "two", weights: "large", bytes: 3e6 });
    await expect(bench.install(next)).rejects.toThrow(/Disk: The disk is too full/);

    grow("6m");
    const { progress } = bench.job;
    bench.job.progress = ({ text }) => text.startsWith("Installing programs") && grow("3m");
    await expect(bench.install(next)).rejects.toThrow(/ENOSPC/);
    expect(await wholeCurrent(home)).toBe(version);
    bench.job.progress = progress;
    grow("6m");
    expect((await bench.install(next)).version).toBe(await wholeCurrent(home));
  });
});
