import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeEach, describe, expect, test } from "vitest";
import { readAt, wholeFile } from "../../../src/host/transfer/bundle/extent.ts";
import { licencesIn, sourcesIn } from "../../../src/host/transfer/bundle/sbom/debian.ts";
import { parseBuildInfo, readGoBuild } from "../../../src/host/transfer/bundle/sbom/go-build-info.ts";
import { layerFiles } from "../../../src/host/transfer/bundle/sbom/layer-files.ts";
import { storedMembers } from "../../../src/host/transfer/bundle/sbom/zip.ts";
import { elfWith, goBuildInfo, goProgram, tarOf, zipOf } from "../../support/binary-formats.ts";
import { folderWith } from "../../support/folders.ts";

const SEEDED = { seed: 11, numRuns: 100 };
const word = fc.stringMatching(/^[a-z][\w.-]{0,20}$/);
const path = fc.array(word, { minLength: 1, maxLength: 30, size: "max" }).map((parts) => parts.join("/"));
const bytes = fc.uint8Array({ maxLength: 1100, size: "max" }).map((array) => Buffer.from(array));
/** Copies of `original` with some bytes changed and the end cut off. */
const damaged = (original) =>
  fc
    .tuple(fc.array(fc.tuple(fc.nat(original.length - 1), fc.nat(255))), fc.option(fc.nat(original.length)))
    .map(([changes, end]) => {
      const copy = Buffer.from(original);
      for (const [at, value] of changes) copy[at] = value;
      return copy.subarray(0, end ?? undefined);
    });

let file = "";
beforeEach(() => {
  file = join(folderWith(), "file");
});
function stored(content) {
  writeFileSync(file, content);
  return wholeFile(file);
}

describe("Go's build information", () => {
  test("gives back any list of modules", () => {
    const modules = fc.array(fc.record({ path, version: word }, { noNullPrototype: true }));
    const property = fc.property(modules, (list) => {
      const lines = list.map((module) => ["dep", module.path, module.version, "h1:x"]);
      expect(readGoBuild(stored(goProgram("go1.26.2", lines)))).toEqual({ go: "1.26.2", modules: list });
    });
    fc.assert(property, SEEDED);
  });

  test("a replaced module is listed as what was linked, and never by a folder of the builder", () => {
    const lines = [
      ["mod", "x.test/main", "(devel)"],
      ...[
        ["dep", "x.test/a", "v1.0.0"],
        ["=>", "x.test/fork", "v1.0.1", "h1:x"],
      ],
      ...[
        ["dep", "x.test/b", "v2.0.0"],
        ["=>", "../b", "(devel)"],
      ],
      ["build", "GOOS=linux"],
    ];
    expect(parseBuildInfo(goBuildInfo("go1.27rc1 X:boringcrypto", lines))).toEqual({
      go: "1.27rc1",
      main: { path: "x.test/main" },
      modules: [{ path: "x.test/fork", version: "v1.0.1", replaces: "x.test/a" }, { path: "x.test/b" }],
    });
  });

  test("other files have none, and an old or cut one is unreadable", () => {
    for (const other of ["", "#!/bin/sh", elfWith(".text", goBuildInfo("go1.26", []))])
      expect(readGoBuild(stored(other))).toBeUndefined();
    expect(readGoBuild(stored(goProgram("go1.17", [], 0)))).toBe("unreadable");
    expect(readGoBuild(stored(goProgram("go1.26", []).subarray(0, -1)))).toBe("unreadable");
  });

  test("no damage makes the reader throw", () => {
    const programs = damaged(goProgram("go1.26.2", [["dep", "x.test/a", "v1.0.0"]]));
    const property = fc.property(
      programs,
      (program) => expect(() => readGoBuild(stored(program))).not.toThrow() && true,
    );
    fc.assert(property, { ...SEEDED, numRuns: 500 });
  });
});

describe("a layer", () => {
  test("gives back its files and links, however long their names", async () => {
    const files = fc.dictionary(path, fc.oneof(bytes, fc.record({ link: path }, { noNullPrototype: true })), {
      noNullPrototype: true,
    });
    const property = fc.asyncProperty(files, async (written) => {
      const found = layerFiles(stored(await tarOf(written)).file);
      const read = found.map((each) => [each.path, each.link ? { link: each.link } : readAt(each)]);
      expect(Object.fromEntries(read)).toEqual(written);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 40 });
  });

  test("is refused when cut short, or with a damaged header", async () => {
    const tar = await tarOf({ a: "1", b: "2" });
    for (const content of [tar.subarray(0, 1024), Buffer.from(tar).fill("c", 1024, 1025)])
      expect(() => layerFiles(stored(content).file)).toThrow(/is damaged/);
  });
});

describe("a zip", () => {
  test("gives back its members, with or without zip64", () => {
    const members = fc.uniqueArray(fc.tuple(word, bytes), { selector: ([name]) => name, maxLength: 4 });
    const property = fc.property(members, fc.boolean(), (written, wide) => {
      const found = storedMembers(stored(zipOf(written, { wide })));
      expect([...found].map(([name, extent]) => [name, readAt(extent)])).toEqual(written);
    });
    fc.assert(property, SEEDED);
  });

  test("has no member that is compressed, or that damage would put outside the file", () => {
    const members = [["a", Buffer.from("content")]];
    expect(storedMembers(stored(zipOf(members, { method: 8 }))).size).toBe(0);
    const property = fc.property(damaged(zipOf(members, { wide: true })), (zip) =>
      [...storedMembers(stored(zip)).values()].every((member) => member.start + member.bytes <= zip.length),
    );
    fc.assert(property, { ...SEEDED, numRuns: 500 });
  });
});

test("dpkg's status gives each package's source, and no line of a description does", () => {
  const packages = fc.array(fc.tuple(word, fc.option(word), fc.option(word)));
  const property = fc.property(packages, (list) => {
    const records = list.map(([name, source, version]) => {
      const field = source ? `Source: ${source}${version ? ` (${version})` : ""}\n` : "";
      return `Package: ${name}\n${field}Description: x\n Source: no\n`;
    });
    const wanted = list.flatMap(([name, ...source]) => (source[0] ? [[name, source.filter(Boolean).join("@")]] : []));
    expect(sourcesIn(records.join("\n"))).toEqual(wanted);
  });
  fc.assert(property, SEEDED);
});

test("a copyright file gives its fields, or else the common licences that it refers to", () => {
  expect(licencesIn("Files: *\nLicense: GPL-3+\n text\n\nLicense: BSD\nLicense: GPL-3+\n")).toEqual(["BSD", "GPL-3+"]);
  expect(licencesIn("See /usr/share/common-licenses/GPL-2.")).toEqual(["GPL-2"]);
});
