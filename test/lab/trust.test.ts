import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { $ } from "zx";
import { requireApproved } from "../../src/host/lab/approval/review.ts";
import { readEntries } from "../../src/host/lab/journal/segments.ts";
import { readSitePolicies } from "../../src/host/lab/site-policy/read.ts";
import { installedLabFile } from "../../src/host/provision/lab-file/installed.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { generateKey } from "../../src/host/transfer/bundle/sign.ts";
import { rollBack } from "../../src/host/transfer/install/rollback.ts";
import { installedStatus } from "../../src/host/transfer/install/versions.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { bundleBench } from "../support/bundle-bench.ts";
import { airlab } from "../support/cli.ts";
import { folderWith, labFolder, read } from "../support/folders.ts";
import { folderMachine } from "../support/synthetic-bundle.ts";

const OPEN = "format: 1\n";
const WAIVED = { trust: undefined, allowUnsigned: true };

async function benchWithStranger(options) {
  const bench = await bundleBench(options);
  const stranger = join(bench.root, "stranger");
  return { bench, stranger, fingerprint: await generateKey(stranger) };
}

/** A bundle with a site policy, of an airlab that obeys one. */
async function carrying(bench, name, policy, options) {
  const contents = bench.contents({ policy: name });
  const texts = {
    "airlab/schemas/policy.schema.json": "{}",
    ...(policy !== undefined && { "airlab/site-policy.yaml": policy }),
  };
  for (const [path, text] of Object.entries(texts))
    contents.files.push({ path, file: join(folderWith({ a: text }), "a"), hash: hashOf(text), bytes: text.length });
  return (await bench.write(name, contents, options)).folder;
}

test("--allow-unsigned does not waive the remembered key, and every install is on record with its signer", async () => {
  const { bench, stranger, fingerprint } = await benchWithStranger({ realZstd: true });
  const { home } = bench.job;
  await bench.install(await bench.make("first"));
  const forged = await bench.make("forged", { policy: "two" }, { sign: stranger });
  await expect(bench.install(forged, WAIVED)).rejects.toMatchObject({
    exitCode: 1,
    message: expect.stringContaining("not a trusted key"),
  });
  const script = await $({
    env: { PATH: process.env.PATH, AIRLAB_HOME: home.root },
    nothrow: true,
    quiet: true,
  })`sh ${forged}/install.sh --allow-unsigned`;
  expect([script.exitCode, script.stdout]).toEqual([1, ""]);

  await bench.install(await bench.make("unsigned", { policy: "three" }, { sign: undefined }), WAIVED);
  expect((await readEntries(home)).filter(({ result }) => result !== "is being installed")).toMatchObject([
    { kind: "install", result: "is current", signature: "trusted", signer: expect.stringMatching(/^SHA256:/) },
    { kind: "install", result: "was refused", signer: fingerprint },
    { kind: "install", result: "is current", signature: "none" },
  ]);
  expect((await installedStatus(home)).signature).toEqual({ state: "none" });
});

test("a bundle's policy holds, replaces a key, and outlasts a rollback", async () => {
  const { bench, stranger: next } = await benchWithStranger();
  const { job } = bench;
  await bench.install(await bench.make("before"));
  await bench.install(await carrying(bench, "one", "signatures: required\n"));
  await expect(rollBack(job, folderMachine())).rejects.toThrow("would not be obeyed");
  await expect(bench.install(await carrying(bench, "open", OPEN, { sign: undefined }), WAIVED)).rejects.toThrow(
    "requires a signature",
  );
  await expect(bench.install(await carrying(bench, "forgot"))).rejects.toThrow("gives way only to");

  const policy = `labs: installed\nkeys: [${read(`${next}.pub`).trim()}]\nretired: [${read(`${bench.key}.pub`).trim()}]\n`;
  const two = await carrying(bench, "two", policy);
  await bench.install(two);
  const old = await carrying(bench, "old-key", OPEN);
  await expect(bench.install(old)).rejects.toThrow("has retired the key");
  const env = { AIRLAB_HOME: job.home.root };
  expect((await airlab(["verify", old, "--trust", `${bench.key}.pub`], { env })).exitCode).toBe(1);
  await rollBack(job, folderMachine());
  const [{ file, labs }] = await readSitePolicies(job.home);
  expect(labs).toBe("installed");

  const installed = await installedLabFile(job.home);
  await requireApproved(job, await openLab(installed));
  await expect(requireApproved(job, await openLab(join(labFolder(), "lab.yaml")))).rejects.toThrow(
    "only the installed lab",
  );
  fs.appendFileSync(installed, "git: writable\n");
  await expect(requireApproved(job, await openLab(installed))).rejects.toThrow("as it was installed");

  fs.rmSync(file);
  await expect(readSitePolicies(job.home)).rejects.toThrow("not the one that was installed");
  await expect(bench.install(old)).rejects.toThrow("not the one that was installed");
  await expect(bench.install(two)).rejects.toThrow("has retired the key");
  expect(read(file)).toBe(policy);
  await bench.install(await carrying(bench, "three", OPEN, { sign: next }), { trust: undefined });
  expect(await readSitePolicies(job.home)).toMatchObject([{ labs: "any" }]);
});
