import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { partPath } from "../../src/host/transfer/bundle/layout.ts";
import { partsOf } from "../../src/host/transfer/bundle/manifest.ts";
import { generateKey, requireSigningKey, sign } from "../../src/host/transfer/bundle/sign.ts";
import { formatSums } from "../../src/host/transfer/bundle/sums.ts";
import { listFiles } from "../../src/shared/system/files.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { bundleBench, flipBit, manifestIn, stamps } from "../support/bundle-bench.ts";
import { airlab } from "../support/cli.ts";
import { PART_BYTES } from "../support/synthetic-bundle.ts";

const read = (...path) => fs.readFileSync(join(...path));
const named = ({ problems }) => problems.map(({ kind, path }) => `${kind} ${path}`).sort();
const objectOf = (manifest, prefix) =>
  manifest.objects[manifest.files.find(({ path }) => path.startsWith(prefix)).hash];

/** Changes the manifest, and lists and signs the result, as a faulty bundler would. */
async function remake(bench, folder, edit) {
  const manifest = manifestIn(folder);
  edit(manifest);
  fs.writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
  const paths = (await listFiles(folder)).filter((path) => !/^(audit|SHA256SUMS)/.test(path));
  fs.writeFileSync(join(folder, "SHA256SUMS"), formatSums(new Map(paths.map((p) => [p, hashOf(read(folder, p))]))));
  const signed = Buffer.concat([read(folder, "SHA256SUMS"), read(folder, "audit/SHA256SUMS")]);
  fs.writeFileSync(join(folder, "SHA256SUMS.sig"), await sign(bench.builder, bench.key, signed));
}

describe("the format", () => {
  test("fits FAT32, and the README's commands check it with stock programs", async () => {
    const bench = await bundleBench();
    const folder = await bench.make("stick");
    for (const path of await listFiles(folder)) {
      expect(path).toMatch(/^[\w./-]+$/);
      const info = fs.lstatSync(join(folder, path));
      expect([info.isFile(), info.mode & 0o111]).toEqual([true, 0]);
      if (path.startsWith("parts/")) expect(info.size).toBeLessThanOrEqual(PART_BYTES);
    }
    expect(objectOf(manifestIn(folder), "models/blobs").parts.map(({ unpacked }) => unpacked)).toEqual(Array(6));

    const commands = String(read(folder, "README.txt")).match(/^ {5}(echo|cat|sha256sum) .*$/gm);
    for (const line of commands) expect(String(read(asset("docs/offline-workstation.md")))).toContain(line.trim());
    const script = commands.join("\n").replace("KEY.pub", '"$KEY"');
    const env = { ...process.env, HOME: bench.root, KEY: `${bench.key}.pub` };
    const check = () => spawnSync("sh", ["-ec", script], { cwd: folder, env, encoding: "utf8" });
    expect(check()).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Good "airlab-bundle"/) });
    for (const path of ["audit/report.json", "audit/SHA256SUMS", "install.sh"]) {
      flipBit(join(folder, path));
      expect(check().status, path).not.toBe(0);
      flipBit(join(folder, path));
    }
  });

  test("two bundles of one lab differ only in the signature and audit/", async () => {
    const folders = [await (await bundleBench()).make("a"), await (await bundleBench()).make("b")];
    const [a, b] = await Promise.all(folders.map(listFiles));
    expect(a).toEqual(b);
    const differing = a.filter((path) => !read(folders[0], path).equals(read(folders[1], path)));
    expect(differing).toEqual(["SHA256SUMS.sig", "audit/SHA256SUMS", "audit/report.json", "audit/stamp.json"]);
  });

  test.each(["toUpperCase", "toLowerCase"])("survives litter and %s on every name", async (recase) => {
    const bench = await bundleBench();
    const contents = bench.contents();
    const { folder } = await bench.write("stick", contents);
    for (const path of [...(await listFiles(folder)), "parts", "audit"]) {
      fs.renameSync(join(folder, path), join(folder, dirname(path), basename(path)[recase]()));
    }
    for (const path of [".DS_Store", "._install.sh", "System Volume Information/x", `${"parts"[recase]()}/Thumbs.db`]) {
      fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
      fs.writeFileSync(join(folder, path), "litter");
    }
    expect((await bench.verify(folder)).problems).toEqual([]);
    expect((await bench.install(folder)).isCurrent).toBe(true);
    expect((await bench.write("stick", contents)).parts.written).toBe(0);
    expect((await bench.verify(folder)).problems).toEqual([]);
  });

  test("verify names every bad file, and bundling again rewrites only those", async () => {
    const bench = await bundleBench();
    const contents = bench.contents();
    const { folder } = await bench.write("stick", contents);
    const manifest = manifestIn(folder);
    const [, gone, , cut] = objectOf(manifest, "models/blobs").parts.map(partPath);
    const [flipped, , flippedToo] = manifest.objects[manifest.build.images.ollama.layers[0].hash].parts.map(partPath);
    const before = await stamps(folder);
    fs.rmSync(join(folder, gone));
    fs.truncateSync(join(folder, cut), 100);
    for (const path of [flipped, flippedToo, "lab.yaml"]) flipBit(join(folder, path));
    fs.writeFileSync(join(folder, "parts/stray"), "x");

    const found = await bench.verify(folder);
    const damaged = [cut, flipped, flippedToo, "lab.yaml"];
    expect(named(found)).toEqual(
      [...damaged.map((p) => `damaged ${p}`), `missing ${gone}`, "unexpected parts/stray"].sort(),
    );
    expect(found.problems.find(({ path }) => path === cut).detail).toMatch(/truncated, at 100 bytes of 65536/);
    const run = await airlab(["verify", folder, "--trust", `${bench.key}.pub`]);
    expect(run.exitCode).toBe(1);
    for (const { path } of found.problems) expect(run.stdout).toContain(path);

    expect((await bench.write("stick", contents)).parts.written).toBe(4);
    const after = await stamps(folder);
    expect(Object.keys(after).filter((path) => after[path] !== before[path])).toEqual([...damaged, gone].sort());
    expect((await airlab(["verify", folder, "--trust", `${bench.key}.pub`, "--json"])).json).toMatchObject({
      ok: true,
      signature: { state: "trusted" },
    });
    expect((await airlab(["verify", folder])).stdout).toContain("WHO MADE IT IS NOT CHECKED");
  });

  test("a changed lab takes over its folder, and leaves no stale part", async () => {
    const bench = await bundleBench();
    const folder = await bench.make("stick");
    await bench.make("stick", { weights: "other", policy: "two" }, { sign: undefined });
    expect(named(await bench.verify(folder))).toEqual(["untrusted SHA256SUMS.sig"]);
    expect(fs.readdirSync(join(folder, "parts"))).toHaveLength(partsOf(manifestIn(folder)).length);
  });

  test("a damaged source is named, and its parts are not reused once it is mended", async () => {
    const bench = await bundleBench();
    const contents = bench.contents();
    const { file } = contents.files.find(({ path }) => path.startsWith("models/blobs"));
    flipBit(file);
    await expect(bench.write("stick", contents)).rejects.toThrow(`${file} is damaged`);
    expect(named(await bench.verify(join(bench.root, "stick")))).toContain("damaged unfinished.jsonl");
    flipBit(file);
    expect((await bench.verify((await bench.write("stick", contents)).folder)).problems).toEqual([]);
  });

  test("a folder of other files, and an unfit key, are refused before anything is written", async () => {
    const bench = await bundleBench();
    fs.mkdirSync(join(bench.root, "work"));
    fs.writeFileSync(join(bench.root, "work/lab.yaml"), "mine");
    await expect(bench.make("work")).rejects.toThrow(/holds other files/);
    expect(fs.readdirSync(join(bench.root, "work"))).toEqual(["lab.yaml"]);
    await expect(generateKey(bench.key)).rejects.toThrow(/already exists/);
    await expect(requireSigningKey(bench.key, bench.root)).rejects.toThrow(/lies in the bundle/);
    await expect(requireSigningKey(join(bench.root, "work/lab.yaml"), "stick")).rejects.toThrow(/does not take/);
  });
});

describe("refusals", () => {
  test("a wrong key, no key, no signature, and a key from the bundle", async () => {
    const bench = await bundleBench();
    const [signed, unsigned] = [await bench.make("signed"), await bench.make("plain", {}, { sign: undefined })];
    const other = join(bench.root, "other");
    await generateKey(other);
    for (const allowUnsigned of [false, true]) {
      await expect(bench.install(signed, { trust: `${other}.pub`, allowUnsigned })).rejects.toThrow(
        /not a trusted key/,
      );
    }
    await expect(bench.install(signed, { trust: undefined })).rejects.toThrow(/no trusted key/);
    await expect(bench.install(signed, { trust: bench.key })).rejects.toThrow(/is a private key/);
    await expect(bench.install(unsigned)).rejects.toThrow(/not signed/);
    fs.copyFileSync(`${bench.key}.pub`, join(signed, "key.pub"));
    fs.symlinkSync(join(signed, "key.pub"), join(bench.root, "link.pub"));
    await expect(bench.install(signed, { trust: join(bench.root, "link.pub") })).rejects.toThrow(/lies in the bundle/);
    expect(fs.existsSync(join(bench.job.home.root, "installed"))).toBe(false);

    expect((await bench.install(unsigned, { trust: undefined, allowUnsigned: true })).signature.state).toBe("none");
    await bench.install(signed);
    // The key is remembered, and no other is taken in its place.
    expect((await bench.install(signed, { trust: undefined })).signature.state).toBe("trusted");
    const forged = await bench.make("forged", {}, { sign: other });
    await expect(bench.install(forged, { trust: undefined })).rejects.toThrow(/not a trusted key/);
  });

  test.each([
    ["a newer format", (m) => (m.format = 2), /format 2, which this airlab does not read/],
    ["a .. path", (m) => (m.files[0].path = "airlab/../../../escaped"), /could lead outside/],
    ["an absolute path", (m) => (m.files[0].path = "/escaped"), /could lead outside/],
    ["a path into the history", (m) => (m.files[0].path = "history/escaped"), /outside the folders/],
    ["a version that is a path", (m) => (m.version = "../escaped"), /version/],
  ])("%s, even when it is signed", async (_, edit, cause) => {
    const bench = await bundleBench();
    const folder = await bench.make("stick");
    await remake(bench, folder, edit);
    await expect(bench.verify(folder)).rejects.toThrow(cause);
    await expect(bench.install(folder)).rejects.toThrow(cause);
    expect((await listFiles(bench.root)).join()).not.toContain("escaped");
  });

  test("a link in place of a part or of the parts' folder, even to the right bytes", async () => {
    const bench = await bundleBench();
    const folder = await bench.make("stick");
    for (const [index, path] of [partPath(partsOf(manifestIn(folder))[0]), "parts"].entries()) {
      fs.renameSync(join(folder, path), join(bench.root, `outside-${index}`));
      fs.symlinkSync(join(bench.root, `outside-${index}`), join(folder, path));
      expect(named(await bench.verify(folder))).toEqual([`damaged ${path}`]);
      await expect(bench.install(folder)).rejects.toThrow(/is a link/);
    }
  });

  test("a decompression bomb, and parts in the wrong order, even when they are signed", async () => {
    const bench = await bundleBench();
    const folder = await bench.make("stick");
    await remake(bench, folder, (manifest) => objectOf(manifest, "models/blobs").parts.reverse());
    await expect(bench.install(folder)).rejects.toThrow(/hold something else/);

    await bench.make("stick", { weights: "other" });
    const bomb = execFileSync(bench.contents().zstd, ["-c"], { input: Buffer.alloc(200e6) });
    const part = { hash: hashOf(bomb), bytes: bomb.length };
    await remake(bench, folder, (manifest) => {
      const [first] = objectOf(manifest, "engine/").parts;
      fs.rmSync(join(folder, partPath(first)));
      fs.writeFileSync(join(folder, partPath(Object.assign(first, part))), bomb);
    });
    expect((await bench.verify(folder)).problems).toEqual([
      { kind: "damaged", path: partPath(part), detail: expect.stringContaining("decompression bomb") },
    ]);
    await expect(bench.install(folder)).rejects.toThrow(/decompression bomb/);
    const home = bench.job.home.root;
    for (const path of await listFiles(home)) expect(fs.statSync(join(home, path)).size).toBeLessThan(1e6);
  });

  test.each([
    ["ecdsa", "256"],
    ["ecdsa", "384"],
    ["ecdsa", "521"],
    ["rsa", "2048"],
  ])("ssh-keygen's %s %s keys sign too", async (type, bits) => {
    const bench = await bundleBench();
    const key = join(bench.root, type);
    execFileSync("ssh-keygen", ["-q", "-t", type, "-b", bits, "-N", "", "-f", key]);
    const folder = await bench.make("stick", {}, { sign: key });
    await expect(bench.install(folder)).rejects.toThrow(/not a trusted key/);
    expect((await bench.install(folder, { trust: `${key}.pub` })).signature.state).toBe("trusted");
    fs.appendFileSync(join(folder, "audit/SHA256SUMS"), `${"0".repeat(64)}  audit/more\n`);
    await expect(bench.install(folder, { trust: `${key}.pub` })).rejects.toThrow(/signature does not fit/);
  });
});

describe("install.sh", () => {
  const TOOLS = "sh cat chmod cut dirname head mkdir readlink rm sha256sum tr uname".split(" ");

  async function bare(tools) {
    const bench = await bundleBench({ realZstd: true });
    const folder = await bench.make("stick", {}, { partBytes: 1 << 20 });
    const path = join(bench.root, "tools");
    fs.mkdirSync(path);
    for (const name of tools) fs.symlinkSync(`/usr/bin/${name}`, join(path, name));
    const env = { PATH: path, HOME: bench.shell.userHome };
    const run = (...args) =>
      spawnSync(join(path, "sh"), [join(folder, "install.sh"), ...args], { env, encoding: "utf8" });
    const refuses = (cause, ...args) => {
      const { status, stdout, stderr } = run(...args);
      expect(stderr).toMatch(cause);
      expect([status > 0, stdout.includes("node ran")]).toEqual([true, false]);
    };
    return {
      ...bench,
      folder,
      run,
      refuses,
      trust: `--trust=${bench.key}.pub`,
      installed: join(env.HOME, ".local/share/airlab/installed"),
    };
  }

  test("checks the signature, itself and each part before it runs anything", async () => {
    const { root, key, folder, run, refuses, trust, installed } = await bare([...TOOLS, "ssh-keygen"]);
    await generateKey(join(root, "other"));
    refuses(/not a signature by the trusted key/, "--trust", join(root, "other.pub"));
    refuses(/no trusted key/);
    expect(JSON.parse(run("--json").stdout).error.remedy).toMatch(/--trust/);
    fs.copyFileSync(`${key}.pub`, join(folder, "key.pub"));
    refuses(/lies in the bundle/, "--trust", join(folder, "key.pub"));
    const node = partPath(objectOf(manifestIn(folder), "runtime/bin/node").parts[0]);
    for (const [path, at] of [
      [node, 0.5],
      ["install.sh", 0.003],
      ["SHA256SUMS", 0.5],
    ]) {
      flipBit(join(folder, path), at);
      refuses(new RegExp(`${path} is damaged`), trust);
      flipBit(join(folder, path), at);
    }
    expect(fs.readdirSync(installed)).toEqual([]);

    fs.writeFileSync(`${key}.pub`, `\uFEFF# ours\r\n\r\n${String(read(`${key}.pub`)).trim()}`);
    const { status, stdout, stderr } = run(trust, "--bin-dir", "a b");
    expect([status, stderr]).toEqual([0, "Unpacking the installer\n"]);
    expect(stdout).toContain(`start.mjs install ${folder} ${trust} --bin-dir a b`);
    fs.rmSync(join(folder, "SHA256SUMS.sig"));
    refuses(/not signed/, trust);
    expect(run("--allow-unsigned").status).toBe(0);
  });

  test("says so when the machine has no ssh-keygen, and lists the flags of install", async () => {
    const { run, trust } = await bare(TOOLS);
    expect(run(trust)).toMatchObject({ status: 0, stderr: expect.stringContaining("no ssh-keygen") });
    const flags = (help) => help.split("Global")[0].match(/^ {2}--(?!json)[\w-]+/gm);
    expect(flags(run("--help").stdout)).toEqual(flags((await airlab(["install", "--help"])).stdout));
  });
});
