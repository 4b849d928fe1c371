import { createHash, generateKeyPairSync, sign } from "node:crypto";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { auditOf } from "../../src/host/transfer/bundle/audited.ts";
import { neededLibraries } from "../../src/host/transfer/bundle/elf.ts";
import { parsePartSize } from "../../src/host/transfer/bundle/part-size.ts";
import { Refusal } from "../../src/host/transfer/bundle/problem.ts";
import { signerOf } from "../../src/host/transfer/bundle/ssh-signature.ts";
import { formatSums, parseSums } from "../../src/host/transfer/bundle/sums.ts";
import { parseKeys } from "../../src/host/transfer/bundle/trust.ts";
import { analyzeMachine } from "../../src/host/transfer/install/machine-facts.ts";
import { tagsToDrop } from "../../src/host/transfer/install/prune-engine.ts";
import { hashOf, shortHash } from "../../src/shared/system/hash.ts";
import { sampleReport } from "../fixtures/audit-report.ts";
import { folderWith } from "../support/folders.ts";
import { testJob } from "../support/home.ts";

const SEEDED = { seed: 5, numRuns: 200 };
const flipped = (bytes, bit) => Buffer.from(bytes).fill(bytes[bit >> 3] ^ (1 << (bit & 7)), bit >> 3, (bit >> 3) + 1);

describe("SHA256SUMS", () => {
  const sums = fc
    .dictionary(fc.stringMatching(/^\w{1,8}(\/\w[\w.-]{0,8})?$/), fc.string().map(hashOf), { minKeys: 1 })
    .map((entries) => new Map(Object.entries(entries)));

  test("reads back what was written, and no flipped bit goes unnoticed", () => {
    const property = fc.property(sums, fc.nat(), (map, place) => {
      const text = Buffer.from(formatSums(map));
      expect(parseSums(String(text), "list")).toEqual(map);
      let changed = null;
      try {
        changed = parseSums(flipped(text, place % (text.length * 8)).toString("latin1"), "list");
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
      }
      expect(changed).not.toEqual(map);
    });
    fc.assert(property, SEEDED);
  });

  test.each([
    ["../x\n", /outside the bundle/],
    ["/etc/x\n", /outside the bundle/],
    ["x\r\n", /line ends/],
    ["x", /cut short/],
  ])("refuses the name %j", (name, cause) => {
    expect(() => parseSums(`${"0".repeat(64)}  ${name}`, "list")).toThrow(cause);
  });
});

describe("signatures", () => {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const record = (...fields) =>
    Buffer.concat(
      fields.map((field) => Buffer.from(field)).flatMap((field) => [Buffer.of(0, 0, 0, field.length), field]),
    );
  const key = record("ssh-ed25519", Buffer.from(publicKey.export({ format: "jwk" }).x, "base64url"));
  const message = Buffer.from("the lists");
  function armoured(namespace) {
    const signed = `SSHSIG${record(namespace, "", "sha512", createHash("sha512").update(message).digest()).toString("latin1")}`;
    const signature = record("ssh-ed25519", sign(null, Buffer.from(signed, "latin1"), privateKey));
    const blob = Buffer.concat([Buffer.from("SSHSIG\0\0\0\x01"), record(key, namespace, "", "sha512", signature)]);
    return `-----BEGIN SSH SIGNATURE-----\n${blob.toString("base64").replace(/.{70}(?=.)/g, "$&\n")}\n-----END SSH SIGNATURE-----\n`;
  }

  test("one holds only for its message and for bundles", () => {
    expect(signerOf(armoured("airlab-bundle"), message)).toEqual(key);
    expect(signerOf(armoured("airlab-bundle"), flipped(message, 3))).toBeUndefined();
    expect(signerOf(armoured("git"), message)).toBeUndefined();
  });

  test("no flipped bit leaves one good", () => {
    const text = Buffer.from(armoured("airlab-bundle"));
    const bits = Array.from({ length: text.length * 8 }, (_, bit) => bit);
    expect(bits.filter((bit) => signerOf(flipped(text, bit).toString("latin1"), message))).toEqual([]);
  });

  test("a key's file may have comments, names and CRLF, but no options", () => {
    const line = `ssh-ed25519 ${key.toString("base64")}`;
    const keys = [{ type: "ssh-ed25519", base64: key.toString("base64") }];
    for (const text of [line, `# ours\r\n\r\n  ${line} 研究室 key\r\n`, `lab@site ${line}\n`]) {
      expect(parseKeys(text, "k.pub")).toEqual(keys);
    }
    expect(() => parseKeys(`\nlab valid-before="20200101" ${line}`, "k.pub")).toThrow(/Line 2 of k.pub/);
    expect(() => parseKeys(`# ${line}\n`, "k.pub")).toThrow(/holds no key/);
  });
});

test("part sizes are read as split reads them, within FAT32's limit", () => {
  expect(["500MB", "500 mb", "64k", "1.5GiB", "4GB", "70000"].map(parsePartSize)).toEqual([
    5e8,
    5e8,
    65536,
    1.5 * 2 ** 30,
    4e9,
    70000,
  ]);
  expect(() => parsePartSize("4G")).toThrow(/FAT32/);
  expect(() => parsePartSize("500")).toThrow(/too small/);
  for (const text of ["", "-1M", "1,5G", "1TB"]) expect(() => parsePartSize(text)).toThrow(/not a size/);
});

describe("the audit that a bundle carries", () => {
  const { images, config } = sampleReport();
  const build = { key: hashOf("key"), images };
  const verdictFor = async (text) => {
    const { home } = testJob(folderWith({ [join("reports", shortHash(build.key), "report.json")]: text }));
    return (await auditOf(home, build, config)).audit;
  };

  test.each([
    ["a pass", {}, "air-gapped"],
    ["a failure", { verdict: "inconclusive", watched: [] }, "inconclusive"],
    ["other images", { images: { workbench: { digest: hashOf("other") } } }, "none"],
    ["other settings", { config: hashOf("other") }, "none"],
    ["one line only", { workload: { kind: "exec", without: [] } }, "none"],
    ["a pass with no evidence", { exercised: [] }, "none"],
  ])("%s", async (_, changes, verdict) => {
    expect(await verdictFor(JSON.stringify(sampleReport(changes)))).toBe(verdict);
  });

  test("a damaged report", async () => expect(await verdictFor("{")).toBe("none"));
});

test.skipIf(process.platform !== "linux")("a program's libraries are read from it (needs Linux)", () => {
  expect(neededLibraries("/bin/sh")).toContain("libc.so.6");
  expect(neededLibraries(asset("lab.yaml"))).toEqual([]);
});

test("preflight finds each problem of a machine, and all at once", () => {
  const fine = { platform: "linux x64", memoryBytes: 16e9, mayUsePrivate: true, hasUnshare: true, home: "/h" };
  const needs = { platform: "linux-64", needsAvx2: true, memoryBytes: 8e9 };
  const failed = (facts, other) =>
    analyzeMachine({ ...fine, ...facts }, { ...needs, ...other }).flatMap(({ id, ok }) => (ok ? [] : [id]));
  const bad = { platform: "linux arm64", memoryBytes: 4e9, unfitDisk: "NFS", namespaceFailure: "not permitted" };
  expect(failed({})).toEqual([]);
  expect(failed({ lacksAvx2: true })).toEqual(["processor"]);
  expect(failed({ lacksAvx2: true }, { needsAvx2: false })).toEqual([]);
  expect(failed({}, { platform: "linux-aarch64" })).toEqual(["architecture"]);
  expect(failed(bad)).toEqual(["architecture", "memory", "engine", "user-namespaces"]);
  expect(failed({ ...bad, engine: "Docker 27" })).toEqual(["architecture", "memory"]);
  for (const facts of [{ mayUsePrivate: false }, { hasUnshare: false }, { home: "/a:b" }])
    expect(failed(facts)).toEqual(["engine"]);
});

test("prune takes from a shared engine only what this home alone holds", () => {
  const { home } = testJob("/one");
  const held = (root, name) => `localhost/airlab/held:${shortHash(hashOf(root))}-${name}`;
  const tag = (name) => `localhost/airlab/workbench:${name}`;
  const stage = "localhost/airlab/stage:base-1";
  const images = [
    [tag("kept"), held("/one", "kept")],
    [tag("old"), held("/one", "old"), "mine:1"],
    [tag("unheld")],
    [stage],
    ["debian:13"],
  ].map((tags) => ({ tags, isInUse: false }));
  const shared = { tags: [tag("both"), held("/one", "both"), held("/two", "both")], isInUse: false };
  const running = { tags: [tag("up"), held("/one", "up")], isInUse: true };
  const drop = (list, isPrivate) => tagsToDrop(home, list, new Set([tag("kept")]), isPrivate);
  expect(drop([...images, running], false)).toEqual([tag("old"), held("/one", "old"), stage]);
  expect(drop([...images, shared], false)).toEqual([tag("old"), held("/one", "old"), held("/one", "both")]);
  expect(drop(images, true)).toEqual([tag("old"), held("/one", "old"), tag("unheld"), stage]);
});
