import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { asset } from "../../../src/host/assets.ts";
import { writeBlob } from "../../../src/host/provision/images/blobs.ts";
import { IMAGE_NAMES } from "../../../src/host/provision/images/names.ts";
import { readLock } from "../../../src/host/provision/lock/lock-file.ts";
import { storePath } from "../../../src/host/provision/packages/store.ts";
import { gatherSbomFacts } from "../../../src/host/transfer/bundle/sbom/facts.ts";
import { hashOf } from "../../../src/shared/system/hash.ts";
import { goProgram, tarOf, zipOf } from "../../support/binary-formats.ts";
import { folderWith, read } from "../../support/folders.ts";
import { testJob } from "../../support/home.ts";
import { fakePackage } from "../../support/packages.ts";
import { noteOf, sbomOf, unexplained } from "../../support/sbom.ts";

const [MIT, APACHE] = [read(asset("node_modules/commander/LICENSE")), read(asset("LICENSE"))];
const setOf = (...packages) => ({ packages });
const namesIn = ({ licenses }) => licenses.map(({ expression, license }) => expression ?? license.id ?? license.name);

/** A lab of one layer, whose `entry(name)` gives that SBOM entry. Its conda packages hold plain tars, so cat is zstd. */
async function labWith({ files = {}, sets = {}, config = {}, supplies, stored = [], engine = {} }) {
  const folder = folderWith({ zstd: "#!/bin/sh\nexec cat\n", ...engine });
  chmodSync(join(folder, "zstd"), 0o755);
  const job = testJob(folder);
  for (const content of stored) {
    mkdirSync(dirname(storePath(job.home, hashOf(content))), { recursive: true });
    writeFileSync(storePath(job.home, hashOf(content)), content);
  }
  const layers = [await writeBlob(job.home, [await tarOf(files)])];
  const images = Object.fromEntries(IMAGE_NAMES.map((name) => [name, { digest: hashOf(name), layers }]));
  const site = { lab: { config }, lock: { sets, supplies }, build: { images } };
  const programs = Object.keys(engine).map((path) => ({ path, file: join(folder, path) }));
  const gather = () => gatherSbomFacts(job, site, programs, join(folder, "zstd"));
  const sbom = sbomOf(await gather());
  expect(unexplained(sbom)).toEqual([]);
  return { job, gather, sbom, entry: (name) => sbom.components.find((each) => each.name === name) };
}

test("it has every locked package once, and airlab's own libraries", async () => {
  const lock = await readLock(asset("lab.lock.json"));
  const libraries = [
    { name: "@a/b", version: "1.0.0", license: "MIT" },
    { name: "silent", version: "1.0.0" },
  ];
  const sbom = sbomOf({ lock, libraries });
  const locked = Object.values(lock.sets).flatMap(({ packages }) => packages.map(({ hash }) => hash.split(":")[1]));
  expect(sbom.components.flatMap(({ hashes }) => hashes?.[0].content ?? []).sort()).toEqual(
    [...new Set(locked)].sort(),
  );
  expect(sbom.components[0]).toMatchObject({ purl: "pkg:npm/%40a/b@1.0.0", licenses: [{ expression: "MIT" }] });
  expect(noteOf(sbom.components[1], "licence-unknown")).toBe("No licence is stated in its package.json.");
  expect(namesIn(sbom.metadata.component)).toEqual(["Apache-2.0"]);
  expect(namesIn(sbom.components.find(({ name }) => name === "opencode-linux-x64"))).toEqual(["MIT"]);
  expect(unexplained(sbom)).toEqual([]);
  sbom.components[1].properties = [];
  expect(unexplained(sbom)).toEqual(["silent"]);
});

test("another release of OpenCode is not taken to have the same licence, and the lock's word comes first", () => {
  const entryOf = (pkg) => sbomOf({ lock: { sets: { "npm/opencode": setOf(pkg) } } }).components[0];
  const other = fakePackage("opencode-linux-x64", "9.9.9");
  expect(noteOf(entryOf(other), "licence-unknown")).toContain("npm view opencode-ai@9.9.9 license");
  expect(namesIn(entryOf({ ...other, license: "ISC" }))).toEqual(["ISC"]);
});

test("a Debian package has its release, its source and its copyright file's licences", async () => {
  const { entry } = await labWith({
    sets: {
      "debian/base": setOf(fakePackage("libc6", "1:2+b1"), fakePackage("libc-bin"), fakePackage("prose")),
      "debian/builder": setOf(fakePackage("fakeroot")),
    },
    files: {
      "usr/lib/os-release": 'ID=debian\nVERSION_ID="13"\n',
      "var/lib/dpkg/status": "Package: libc6\nSource: glibc (1:2)\n\nPackage: prose\n",
      "usr/share/doc/libc6/copyright": "License: LGPL-2.1+\n",
      "usr/share/doc/libc-bin": { link: "libc6" },
      "usr/share/doc/prose/copyright": "Do as you like.",
    },
  });
  expect(entry("libc6")).toMatchObject({
    "bom-ref": "pkg:deb/debian/libc6@1%3A2%2Bb1?arch=any",
    purl: "pkg:deb/debian/libc6@1%3A2%2Bb1?arch=any&distro=debian-13&upstream=glibc%401%3A2",
  });
  expect(entry("debian")).toMatchObject({ type: "operating-system", version: "13" });
  expect(["libc-bin", "prose"].flatMap((name) => namesIn(entry(name)))).toEqual([
    "LGPL-2.1+",
    "See /usr/share/doc/prose/copyright",
  ]);
  expect(noteOf(entry("fakeroot"), "licence-unknown")).toContain("used only to build");
});

test("supplies, and npm packages with no such field, have the licence of their own files", async () => {
  const { entry } = await labWith({
    config: { sukimasim: {}, tools: { t: {}, t2: {} }, libraries: { uvm: {} } },
    supplies: Object.fromEntries(
      ["sukimasim", "tool:t", "tool:t2", "library:uvm"].map((id) => [id, { hash: hashOf(id) }]),
    ),
    sets: {
      "npm/workbench": setOf({ ...fakePackage("old"), path: "node_modules/old" }),
      "conda/extra": setOf(fakePackage("bare")),
    },
    files: {
      "opt/libraries/uvm/LICENSE.txt": APACHE,
      "opt/tools/sukimasim/COPYING": "For one seat.",
      "opt/tools/t/third-party/LICENSE": APACHE,
      "opt/tools/t2/share/doc/t2/LICENSE": MIT,
      "opt/npm/node_modules/old/LICENSE": MIT,
    },
  });
  expect(["uvm", "sukimasim", "t", "t2", "old", "bare"].map((name) => namesIn(entry(name)).join())).toEqual([
    "Apache-2.0",
    "See /opt/tools/sukimasim/COPYING",
    "NOASSERTION",
    "MIT",
    "MIT",
    "NOASSERTION",
  ]);
});

test.each(["info", "pkg"])("Go modules have the licences that their program's package keeps in %s", async (part) => {
  const licences = {
    "info/licenses/LICENSE": APACHE,
    "info/licenses/files/x.test/A/sub/LICENSE": MIT,
    "info/licenses/files/x.test/A/v2/LICENSE": APACHE,
  };
  const members = ["info", "pkg"].map(async (name) => [
    `${name}-p.tar.zst`,
    await tarOf(name === part ? licences : { a: "" }),
  ]);
  const archive = zipOf(await Promise.all(members));
  const dependencies = [
    ["dep", "x.test/A", "v1.0.0+incompatible"],
    ["dep", "x.test/A/v2", "v2.0.0"],
    ["dep", "x.test/bare", "v1.0.0"],
  ];
  const { entry, job, gather } = await labWith({
    sets: { "conda/engine": setOf({ ...fakePackage("podman", "5.8.2"), hash: hashOf(archive), license: "ISC" }) },
    stored: [archive],
    engine: { "engine/bin/podman": goProgram("go1.26.2", [["mod", "x.test/podman", "(devel)"], ...dependencies]) },
    files: {
      "opt/tools/t/bin/podman": goProgram("go1.26.2", [["mod", "x.test/own", "(devel)"], dependencies[0]]),
      "usr/bin/ancient": goProgram("go1.16", [], 0),
    },
  });
  const names = ["stdlib", "x.test/podman", "x.test/own", "x.test/A", "x.test/A/v2", "x.test/bare"];
  expect(names.map((name) => `${entry(name).purl} ${namesIn(entry(name))}`)).toEqual([
    "pkg:golang/stdlib@1.26.2 NOASSERTION",
    "pkg:golang/x.test/podman@v5.8.2 ISC",
    "pkg:golang/x.test/own NOASSERTION",
    "pkg:golang/x.test/A@v1.0.0%2Bincompatible MIT",
    "pkg:golang/x.test/A/v2@v2.0.0 Apache-2.0",
    "pkg:golang/x.test/bare@v1.0.0 NOASSERTION",
  ]);
  expect(noteOf(entry("x.test/A"), "programs")).toBe("/opt/tools/t/bin/podman engine/bin/podman");
  expect(job.events).toEqual([{ type: "notice", text: expect.stringContaining("Go modules of /usr/bin/ancient") }]);

  // Going on without the package would give one lab two SBOMs.
  rmSync(job.home.store, { recursive: true });
  await expect(gather()).rejects.toMatchObject({ remedy: expect.stringContaining("airlab fetch") });
});
