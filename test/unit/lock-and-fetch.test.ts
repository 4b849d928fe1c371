import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { fetchPackages } from "../../src/host/provision/fetch-packages.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { readLock, requireFreshLock } from "../../src/host/provision/lock/lock-file.ts";
import { updateLock } from "../../src/host/provision/lock/update-lock.ts";
import { stateInStore, storePath } from "../../src/host/provision/packages/store.ts";
import { lockAndFetch } from "../../src/host/provision/provision.ts";
import { listFiles } from "../../src/shared/system/files.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { contentOf, fakeClients, fakePackage } from "../support/packages.ts";

const withText = (edit) => openLab(undefined, labFolder({ "lab.yaml": edit }));

describe("the lock", () => {
  test("the shipped one is fresh, and has no URL", async () => {
    const lock = await requireFreshLock(await openLab(asset("lab.yaml")));
    expect(lock.sets["conda/sim"].packages.map(({ name }) => name)).toContain("verilator");
    expect(readFileSync(asset("lab.lock.json"), "utf8")).not.toMatch(/:\/\//);
  });

  test("a changed setting makes it stale; a comment does not", async () => {
    await expect(requireFreshLock(await withText((text) => `# mine\n${text}`))).resolves.toBeDefined();
    await expect(requireFreshLock(await withText((text) => text.replace("32768", "8192")))).rejects.toThrow(/stale/);
  });

  test("a change of context is locked with no client, and a new package with only its own", async () => {
    const [job, clients] = [testJob(folderWith()), fakeClients()];
    const lab = await withText((text) => text.replace("32768", "8192"));
    expect((await updateLock(job, clients, lab)).changes).toEqual([]);
    expect(clients.calls).toEqual([]);
    await expect(requireFreshLock(lab)).resolves.toBeDefined();

    const { changes } = await updateLock(
      job,
      clients,
      await withText((text) => text.replace("conda: []", "conda: [Yosys]")),
    );
    expect(changes).toEqual([{ set: "conda/extra", name: "yosys", to: "1 any" }]);
    expect(clients.calls).toEqual(["resolve conda"]);
  });

  test("--update moves the named package alone, and refuses an unknown one", async () => {
    const [job, lab] = [testJob(folderWith()), await withText()];
    await updateLock(job, fakeClients(), lab, { update: "all" });
    const newer = fakeClients({ versions: { ccache: "2", zlib: "2" } });
    const { changes } = await updateLock(job, newer, lab, { update: ["ccache"] });
    expect(changes.map(({ name, to }) => `${name} ${to}`)).toEqual(["ccache 2 any"]);
    await expect(updateLock(job, newer, lab, { update: ["ccahce"] })).rejects.toMatchObject({
      remedy: 'Did you mean "ccache"?',
    });
  });

  test("defaults that are written out, and the clients' image, leave it fresh", async () => {
    const lab = await withText((text) => `${text}platform: Linux-64\navx2: true\nclients: site/clients:1\n`);
    await expect(requireFreshLock(lab)).resolves.toBeDefined();
  });

  test("another platform is resolved from nothing, and no AVX2 changes OpenCode alone", async () => {
    const job = testJob(folderWith());
    const lockOf = async (line) => await updateLock(job, fakeClients(), await withText((text) => text + line));
    const arm = await lockOf("platform: linux-aarch64");
    expect(arm.lock).toMatchObject({
      platform: "linux-aarch64",
      sets: { "npm/opencode": { request: ["opencode-linux-arm64@1.19.5"] } },
    });
    expect(JSON.stringify(arm.lock)).not.toMatch(/amd64|linux-64/);
    const old = await lockOf("avx2: false");
    expect(old.lock.sets["npm/opencode"].request).toEqual(["opencode-linux-x64-baseline@1.19.5"]);
    expect(new Set(old.changes.map(({ set }) => set))).toEqual(new Set(["npm/opencode"]));
  });

  test.each([
    [(text) => text.slice(0, 500), /damaged/],
    [(text) => text.replace('"format": 1', '"format": 2'), /format 2/],
    [(text) => text.replace('"path":"node_modules/', '"path":"../'), /damaged/],
  ])("a damaged or newer lock is refused (%#)", async (edit, message) => {
    await expect(readLock(join(labFolder({ "lab.lock.json": edit }), "lab.lock.json"))).rejects.toThrow(message);
  });
});

describe("fetch", () => {
  const packages = ["a", "b", "c"].map((name) => fakePackage(name));
  const lock = { sets: { "npm/workbench": { request: [], packages } } };
  const states = (job) => Promise.all(packages.map(({ hash }) => stateInStore(job.home, hash)));

  test("a corrupt download is named and discarded", async () => {
    const job = testJob(folderWith());
    const clients = fakeClients({
      write: (file, pkg) => writeFileSync(file, pkg.name === "b" ? "junk" : contentOf(pkg)),
    });
    await expect(fetchPackages(job, clients, lock)).rejects.toThrow(/Corrupt download: b-1.tgz/);
    expect(await states(job)).toEqual(["present", "missing", "present"]);
    expect(await listFiles(job.home.root)).toHaveLength(2);
  });

  test("it goes on after a failure or a kill, and runs no client once the store is full", async () => {
    const job = testJob(folderWith());
    const cut = fakeClients({
      write(file, pkg) {
        writeFileSync(file, contentOf(pkg).slice(0, pkg.name === "a" ? 9 : 1));
        if (pkg.name === "b") throw new Error("cut");
      },
    });
    await expect(fetchPackages(job, cut, lock)).rejects.toThrow("cut");
    mkdirSync(join(job.home.store, "incoming/npm"), { recursive: true });
    writeFileSync(join(job.home.store, "incoming/npm/b-1.tgz"), contentOf(packages[1]));
    const clients = fakeClients();
    await fetchPackages(job, clients, lock);
    expect(await fetchPackages(job, clients, lock)).toEqual({ fetched: 0, total: 3 });
    expect(clients.calls).toEqual(["download c"]);
  });

  test("a file damaged in the store is fetched again", async () => {
    const job = testJob(folderWith());
    await fetchPackages(job, fakeClients(), lock);
    chmodSync(storePath(job.home, packages[0].hash), 0o644);
    writeFileSync(storePath(job.home, packages[0].hash), "rot");
    expect((await fetchPackages(job, fakeClients(), lock)).fetched).toBe(1);
    expect(await states(job)).toEqual(["present", "present", "present"]);
  });

  test("setup locks a dropped Debian version anew and says so; --frozen refuses", async () => {
    const [job, lab] = [testJob(folderWith()), await withText()];
    await updateLock(job, fakeClients(), lab, { update: "all" });
    const before = readFileSync(lab.lockFile, "utf8");
    const moved = fakeClients({ versions: { git: "2" } });
    await expect(lockAndFetch(job, moved, lab, { frozen: true })).rejects.toThrow(/no longer has git 1/);
    expect(readFileSync(lab.lockFile, "utf8")).toBe(before);
    await lockAndFetch(job, moved, lab);
    expect(job.events.map(({ text }) => text).filter((text) => text.startsWith("Locked"))).toEqual([
      "Locked git 1 -> 2 (debian/workbench)",
    ]);

    rmSync(lab.lockFile);
    await expect(lockAndFetch(job, moved, lab, { frozen: true })).rejects.toThrow(/no lock/);
  });
});
