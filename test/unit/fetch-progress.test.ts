import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { progressPrinter } from "../../scripts/common/output.ts";
import { fetchPackages } from "../../src/host/provision/fetch-packages.ts";
import { describeFetch, measureFetch } from "../../src/host/provision/fetch-progress.ts";
import { fetchSupplies } from "../../src/host/provision/fetch-supplies.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { npmClient } from "../../src/host/provision/packages/npm.ts";
import { pipClient } from "../../src/host/provision/packages/pip.ts";
import { suppliesOf } from "../../src/host/provision/supplies/supplies.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { until } from "../support/cli.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { contentOf, fakeClients, fakePackage } from "../support/packages.ts";

const sized = ["a", "b", "c"].map((name) => fakePackage(name));
const unsized = sized.map(({ bytes, ...pkg }) => pkg);
const NONE = { files: 0, bytes: 0 };

describe("what a fetch says", () => {
  const fetching = (source, packages, more) => ({ source, packages, batch: packages, stored: NONE, ...more });
  const later = { batch: sized.slice(2), stored: { files: 2, bytes: 20 } };

  test.each([
    ["before any byte", fetching("debian", sized), NONE, "none yet; apt is reading its index"],
    [
      "before a later run's first byte",
      fetching("conda", sized, later),
      NONE,
      "2 so far; micromamba is reading its index",
    ],
    ["after the last byte", fetching("conda", sized), { files: 3, bytes: 30 }, "30 B arrived; unpacking and checking"],
    ["with no sizes", fetching("pip", unsized), { files: 2, bytes: 5000 }, "2 of 3, 5 kB so far"],
    ["with some sizes", fetching("conda", [sized[0], unsized[1]]), { files: 1, bytes: 12 }, "1 of 2, 12 B so far"],
    ["while the first has no name", fetching("npm", unsized), { files: 0, bytes: 7 }, "7 B so far"],
  ])("%s", (_, state, seen, expected) => {
    const { type, text } = describeFetch(state, seen);
    expect([type, text.replace(/^Fetching \d \w+ packages: /, "")]).toEqual(["count", expected]);
  });

  test("a client's later run goes on from its earlier ones", () => {
    const event = describeFetch(fetching("conda", sized, later), { files: 1, bytes: 4 });
    expect(event).toMatchObject({ type: "bytes", done: 24, total: 30 });
  });
});

describe("what has arrived", () => {
  const state = (files) => ({ client: fakeClients().npm, batch: sized, folder: folderWith(files) });

  test("leaves out an index, and what was unpacked", async () => {
    const files = { "x/a-1.tgz": "123", "cache/index.json": "12345", "x/a/info/about": "", "x/a/b-1.tgz": "1" };
    expect(await measureFetch(state(files))).toEqual({ files: 1, bytes: 3 });
  });

  test("takes in npm's cache, but not what earlier runs left there", async () => {
    const cache = folderWith({ "_cacache/tmp/new": "12345", "_cacache/tmp/old": "1234567" });
    utimesSync(join(cache, "_cacache/tmp/old"), 1, 1);
    const partials = await npmClient({ scratch: folderWith(), run: async () => `${cache}\n` }).partials();
    expect(await measureFetch(state({ "a-1.tgz": "1" }), partials, 5000)).toEqual({ files: 1, bytes: 6 });
  });

  test("takes in the wheels in pip's TMPDIR, once each", async () => {
    async function run(command, { env }) {
      if (!command.includes("download")) return;
      mkdirSync(join(env.TMPDIR, "pip-unpack-x"));
      for (const name of ["a-1.tgz", "b-1.tgz", "script"]) writeFileSync(join(env.TMPDIR, "pip-unpack-x", name), "123");
    }
    const pip = pipClient({ platform: "linux-64", scratch: folderWith(), run });
    await pip.download(unsized, folderWith());
    expect(await measureFetch(state({ "a-1.tgz": "1" }), await pip.partials())).toEqual({ files: 2, bytes: 6 });
  });
});

describe("a fetch", () => {
  const lockOf = (set, packages) => ({ sets: { [set]: { request: [], packages } } });

  test("reports while its client runs, across two versions of one name, and then ends its line", async () => {
    const [job, clients] = [testJob(folderWith()), fakeClients()];
    const packages = [unsized[0], { ...fakePackage("a", "2"), bytes: undefined }];
    clients.npm.download = async ([pkg], folder) => {
      writeFileSync(join(folder, pkg.file), contentOf(pkg));
      await until(() => job.events.at(-1).text.includes(`${pkg.version} of 2`));
    };
    await fetchPackages(job, clients, lockOf("npm/workbench", packages));
    expect(job.events.map(({ text }) => text)).toContain("Fetching 2 npm packages: 2 of 2, 6 B so far");
    expect(job.events.at(-1)).toMatchObject({ type: "count", done: 2, total: 2 });
  });

  test("reports while apt reads its index, and says where a failure stopped it", async () => {
    const [job, clients] = [testJob(folderWith()), fakeClients()];
    clients.debian.dropped = () => until(() => job.events.at(-1).text.includes("index")).then(() => []);
    clients.debian.download = async ([pkg], folder) => {
      writeFileSync(join(folder, pkg.file), contentOf(pkg));
      throw new Error("cut");
    };
    await expect(fetchPackages(job, clients, lockOf("debian/base", sized))).rejects.toThrow("cut");
    expect(job.events.at(-1)).toEqual({ type: "step", text: "Fetching 3 debian packages: stopped after 1 of them" });
  });

  test("reports a tool whose server gives no size", async () => {
    const server = createServer((_, response) => response.write("tool", () => response.end()));
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => server.close());
    const [job, hash] = [testJob(folderWith()), hashOf("tool")];
    const tool = `{ from: "http://127.0.0.1:${server.address().port}/t.tar", sha256: ${hash.slice(7)}, smoke: t }`;
    const lab = await openLab(undefined, labFolder({ "lab.yaml": (text) => `${text}tools:\n  t: ${tool}\n` }));
    await fetchSupplies(job, lab, { [suppliesOf(lab.config)[0].id]: { hash } });
    expect(job.events.filter(({ type }) => type === "bytes")).toMatchObject([
      { done: 4, total: 0 },
      { done: 4, total: 4 },
    ]);
  });
});

describe("the printer", () => {
  afterEach(() => vi.useRealTimers());

  test.each([
    [0, 0, 436e6, "preparing, with 436 MB to go"],
    [0, 0, 0, "preparing"],
    [0, 5e6, 0, "5 MB so far, 500 kB/s"],
    [0, 5e6, 10e6, "5 MB of 10 MB, 500 kB/s, 10 s left"],
    [5e6, 5e6, 10e6, "5 MB of 10 MB"],
    [5e6, 1e6, 10e6, "1 MB of 10 MB"],
  ])("from %d to %d of %d says: %s", (from, done, total, expected) => {
    vi.useFakeTimers();
    const lines = [];
    const print = progressPrinter({ write: (line) => lines.push(line) });
    print({ type: "bytes", text: "Work", done: from, total });
    vi.advanceTimersByTime(10_000);
    print({ type: "bytes", text: "Work", done, total });
    expect(lines).toEqual([`Work: ${expected}\n`]);
  });
});
