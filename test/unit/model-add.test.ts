import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { requireFreshLock } from "../../src/host/provision/lock/lock-file.ts";
import { modelFiles } from "../../src/host/provision/lock/locked-model.ts";
import { updateLock } from "../../src/host/provision/lock/update-lock.ts";
import { addModel } from "../../src/host/provision/models/add.ts";
import { readProfile } from "../../src/host/provision/models/check/profile.ts";
import { listModels, removeModel } from "../../src/host/provision/models/inventory.ts";
import { restoreModels } from "../../src/host/provision/models/restore.ts";
import { blobPath } from "../../src/shared/model/store-paths.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { airlab } from "../support/cli.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { COMMIT, ollamaModel, startHub, startRegistry } from "../support/model-servers.ts";
import { contentsOf, safetensorsModel, sendBytes, serve, testGguf } from "../support/models.ts";

let [job, lab, weights] = [];
const add = (source, options) => addModel(job, lab, source, options);
const fileWith = (name, content) => join(folderWith({ [name]: content }), name);
const state = async () => ({ store: await contentsOf(job.home.models), lock: readFileSync(lab.lockFile, "utf8") });

/** The add fails with this message, and leaves a store that already has a model as it was. */
async function expectRefusal(source, message, options) {
  await add(fileWith("first.gguf", await testGguf({ context: 4096 })));
  const before = await state();
  await expect(add(source, options)).rejects.toMatchObject({
    message: expect.stringMatching(message),
    remedy: expect.any(String),
  });
  expect(await state()).toEqual(before);
}

beforeEach(async () => {
  job = testJob(folderWith());
  lab = await openLab(join(labFolder(), "lab.yaml"));
  weights = await testGguf();
  // No test may fall through to a real server.
  const nowhere = await serve((_, response) => response.writeHead(404).end());
  for (const name of ["AIRLAB_MODEL_REGISTRY", "HF_ENDPOINT"]) vi.stubEnv(name, nowhere.url);
  for (const name of ["http_proxy", "https_proxy", "no_proxy"].flatMap((n) => [n, n.toUpperCase()]))
    vi.stubEnv(name, undefined);
});
afterEach(() => vi.unstubAllEnvs());

describe("from a registry", () => {
  let registry = null;
  beforeEach(async () => {
    registry = await startRegistry(ollamaModel(weights));
    vi.stubEnv("AIRLAB_MODEL_REGISTRY", registry.url);
  });
  const ranges = () =>
    registry.storage.requests.flatMap(({ url, headers }) => (url.endsWith(hashOf(weights)) ? [headers.range] : []));

  test("follows redirects, and locks exactly the files that it stored", async () => {
    await add("Tiny:1B");
    const files = modelFiles(await requireFreshLock(lab));
    expect(Object.fromEntries(files.map(({ path, hash }) => [path, hash]))).toEqual(await contentsOf(job.home.models));
    for (const { path, bytes } of files) expect(statSync(join(job.home.models, path)).size).toBe(bytes);
    expect(files.at(-1).path).toMatch(/library\/tiny\/1b$/);
    expect(readFileSync(lab.lockFile, "utf8")).not.toContain("127.0.0.1");
    expect(job.events).toContainEqual(expect.objectContaining({ type: "bytes", done: weights.length }));
  });

  test("goes on after each cut connection", async () => {
    registry.send = (...args) => sendBytes(...args, 40_000);
    await add("tiny:1b");
    expect(ranges()).toEqual([undefined, "bytes=40000-", "bytes=80000-"]);
    expect(await contentsOf(job.home.models)).toHaveProperty([blobPath(hashOf(weights))], hashOf(weights));
  });

  test("gives up on a dead server, and the next run goes on from there", async () => {
    registry.send = (request, response, data) =>
      request.headers.range ? response.writeHead(503).end() : sendBytes(request, response, data, 40_000);
    await expectRefusal("tiny:1b", /download of tiny:1b .* failed: the server answered 503/);
    registry.send = sendBytes;
    await add("tiny:1b");
    expect(ranges().filter((range) => !range)).toHaveLength(1);
  });

  test("starts again when the server ignores the range", async () => {
    let cuts = 1;
    registry.send = (_, response, data) =>
      sendBytes({ headers: {} }, response, data, data === weights && cuts-- > 0 ? 500 : undefined);
    await add("tiny:1b");
    expect(ranges()).toEqual([undefined, "bytes=500-"]);
  });

  test("replaces a bad part that an earlier run left", async () => {
    job = testJob(folderWith({ [`downloads/${hashOf(weights).replace(":", "-")}`]: "rubbish" }));
    await add("tiny:1b");
    expect(ranges()).toEqual(["bytes=7-", undefined]);
  });

  test.each([
    ["other", (data) => Buffer.from(data).fill(7, 1000, 1001)],
    ["more", (data) => Buffer.concat([data, data])],
  ])("discards a blob with %s bytes than its hash says", async (_, spoil) => {
    registry.send = (request, response, data) => sendBytes(request, response, data === weights ? spoil(data) : data);
    await expectRefusal("tiny:1b", /Corrupt download/);
    expect(existsSync(join(job.home.root, "downloads", hashOf(weights).replace(":", "-")))).toBe(false);
  });

  test("refuses a model larger than the disk before it downloads", async () => {
    registry.model = {
      manifest: registry.model.manifest.replace(`"size":${weights.length}`, '"size":9000000000000000'),
    };
    await expectRefusal("tiny:1b", /disk is too full/);
    expect(registry.storage.requests).toEqual([]);
  });

  test("refuses a digest that is a path", async () => {
    registry.model = { manifest: registry.model.manifest.replace(hashOf(weights), "../../outside") };
    await expectRefusal("tiny:1b", /manifest .* damaged/);
  });

  test("refuses a cloud model, by its manifest or its name", async () => {
    registry.model = ollamaModel(undefined, {});
    await expectRefusal("tiny:1b", /cloud model/);
    await expectRefusal("tiny:480b-cloud", /cloud model/);
  });

  test("names a tag that does not exist", () => expectRefusal("tiny:2b", /no public model named tiny:2b/));

  test("a second machine gets the locked model, though the tag has moved", async () => {
    await add("tiny:1b", { name: "mine" });
    await add(fileWith("private.gguf", await testGguf({ context: 4096 })));
    registry.model = ollamaModel(await testGguf({ context: 8192 }));
    const second = testJob(folderWith());
    expect(await restoreModels(second, lab)).toMatchObject({
      fetched: ["mine:latest"],
      missing: [{ name: "private:latest", remedy: expect.stringContaining("model add PATH --name private:latest") }],
    });
    expect((await listModels(second.home, lab)).map(({ state }) => state)).toEqual(["locked", "missing"]);
  });

  test("a whole store needs no request, and a damaged blob is fetched again", async () => {
    await add("tiny:1b");
    const before = await state();
    const asked = registry.front.requests.length;
    expect((await restoreModels(job, lab)).fetched).toEqual([]);
    expect(registry.front.requests).toHaveLength(asked);
    const blob = join(job.home.models, blobPath(hashOf(weights)));
    chmodSync(blob, 0o644);
    writeFileSync(blob, Buffer.alloc(weights.length));
    expect((await restoreModels(job, lab)).fetched).toEqual(["tiny:1b"]);
    expect(await state()).toEqual(before);
  });

  test("the command goes through HTTP_PROXY", async () => {
    const proxy = await serve((_, response) => response.writeHead(404).end());
    const env = { AIRLAB_HOME: job.home.root, HTTP_PROXY: proxy.url };
    const result = await airlab(["model", "add", "tiny:1b", "--lab", lab.file], { env });
    expect(result.exitCode).toBe(2);
    expect(proxy.requests.map(({ url }) => url)).toEqual([`${registry.url}/v2/library/tiny/manifests/1b`]);
    expect(registry.front.requests).toEqual([]);
  });
});

describe("from Hugging Face", () => {
  async function hubWith(files) {
    const hub = await startHub(files);
    vi.stubEnv("HF_ENDPOINT", `${hub.url}/`);
    return hub;
  }

  test("takes Q4_K_M, pins the commit, and shows the token to the hub alone", async () => {
    const hub = await hubWith({
      "README.md": "",
      "mmproj-Q4_K_M.gguf": "x",
      "t-Q8_0.gguf": "x",
      "t-Q4_K_M.gguf": weights,
    });
    vi.stubEnv("HF_TOKEN", "made-up");
    expect(await add("acme/Tiny")).toMatchObject({ name: "tiny:q4_k_m", source: "acme/Tiny", revision: COMMIT });
    expect(new Set(hub.front.requests.map(({ headers }) => headers.authorization))).toEqual(
      new Set(["Bearer made-up"]),
    );
    expect(hub.storage.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
      ["/t-Q4_K_M.gguf", undefined],
    ]);
    const second = testJob(folderWith());
    await restoreModels(second, lab);
    expect(await contentsOf(second.home.models)).toEqual(await contentsOf(job.home.models));
  });

  test("lists the choices for a quantization that is not there", async () => {
    await hubWith({ "t-Q8_0.gguf": weights, "t-f16.gguf": weights });
    await expect(add("hf.co/acme/Tiny:Q2_K")).rejects.toMatchObject({ remedy: expect.stringContaining("Q8_0, f16") });
    expect((await add("hf.co/acme/Tiny:q8_0")).name).toBe("tiny:q8_0");
  });

  test("names a missing shard before it downloads another", async () => {
    const { "model-00002-of-00002.safetensors": _, ...files } = safetensorsModel();
    const hub = await hubWith(files);
    await expectRefusal("acme/Tiny", /missing the shard model-00002-of-00002/);
    expect(hub.storage.requests).toEqual([]);
  });

  test("checks small files by Git's hash", async () => {
    const files = safetensorsModel();
    await hubWith(files);
    files["model.safetensors.index.json"] = files["model.safetensors.index.json"].replace("norm", "NORM");
    await expectRefusal("acme/Tiny", /Corrupt download: model.safetensors.index.json/);
  });

  test("explains a refusal", async () => {
    await hubWith({});
    await expectRefusal("acme/Gated", /refused acme\/Gated \(401\)/);
  });

  test("the command trusts SSL_CERT_FILE, and no unknown certificate", async () => {
    const [key, cert] = ["key", "cert"].map((name) => join(job.home.root, name));
    const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
    execFileSync(
      "openssl",
      ["req", "-x509", "-newkey", "ed25519", "-nodes", "-keyout", key, "-out", cert, ...subject],
      { stdio: "ignore" },
    );
    const hub = await startHub({ "t.gguf": weights }, (handle) =>
      createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, handle),
    );
    const env = { AIRLAB_HOME: job.home.root, HF_ENDPOINT: hub.url.replace("http", "https") };
    const args = ["model", "add", "acme/Tiny", "--lab", lab.file];
    expect(await airlab(args, { env })).toMatchObject({ exitCode: 3, stderr: expect.stringMatching(/certificate/) });
    expect(await airlab(args, { env: { ...env, SSL_CERT_FILE: cert } })).toMatchObject({ exitCode: 0 });
  });
});

describe("from this machine", () => {
  test("a GGUF gets a tool template and its own sampling, and the lock has no path", async () => {
    const file = fileWith(
      "設計 models/My Model.Q4.GGUF",
      await testGguf({ numbers: { "general.sampling.temp": 0.7 } }),
    );
    expect(await add(file)).toMatchObject({ name: "my-model.q4:latest", source: "My Model.Q4.GGUF" });
    expect(await readProfile(job.home.models, "my-model.q4:latest")).toMatchObject({
      template: "tools",
      sampling: { temperature: 0.7 },
    });
    expect(readFileSync(lab.lockFile, "utf8")).not.toContain("設計");
  });

  test.each([
    ["cut in its tensors", (data) => data.subarray(0, -1), /is truncated: it has/],
    ["cut in its header", (data) => data.subarray(0, 2000), /is truncated or damaged/],
    ["empty", () => "", /not a GGUF file/],
    ["a Git LFS pointer", () => "version https://git-lfs.github.com/spec/v1\n", /Git LFS pointer/],
  ])("refuses a GGUF that is %s", (_, spoil, message) => expectRefusal(fileWith("m.gguf", spoil(weights)), message));

  test.each([
    [["model-00002-of-00002.safetensors"], /missing the shard model-00002/],
    [["model-00001-of-00002.safetensors", "model.safetensors.index.json"], /missing the shard model-00001/],
    [["tokenizer.json"], /no tokenizer.json/],
  ])("refuses safetensors without %s", async (names, message) => {
    const folder = folderWith(safetensorsModel());
    for (const name of names) rmSync(join(folder, name));
    await expectRefusal(folder, message);
  });

  test("refuses a truncated shard", () => {
    const files = safetensorsModel();
    const name = "model-00002-of-00002.safetensors";
    return expectRefusal(
      folderWith({ ...files, [name]: files[name].subarray(0, -4) }),
      /00002.safetensors is truncated/,
    );
  });

  test("a template saved on Windows is the same template, and broken Jinja is refused", async () => {
    const file = fileWith("m.gguf", weights);
    const clean = await add(file, { template: fileWith("t", "{{ .Tools }}\n{{ .Prompt }}") });
    expect(await add(file, { template: fileWith("t", "\uFEFF{{ .Tools }}\r\n{{ .Prompt }}") })).toEqual(clean);
    await expectRefusal(file, /Jinja/, { template: fileWith("t", "{% for m in messages %}") });
    await expectRefusal(file, /Only safetensors can be quantized/, { quantize: "Q8_0" });
  });

  test("takes one model of an Ollama store, and checks its blobs", async () => {
    const { manifest, blobs } = ollamaModel(weights);
    const store = folderWith({
      "manifests/hf.co/acme/Tiny-GGUF/Q8_0": manifest,
      "manifests/example.invalid/library/other/1b": manifest,
      ...Object.fromEntries([...blobs].map(([hash, data]) => [blobPath(hash), data])),
    });
    await expect(add(store)).rejects.toMatchObject({ remedy: expect.stringContaining("other:1b, tiny-gguf:q8_0") });
    writeFileSync(join(store, blobPath(hashOf(weights))), "rubbish");
    await expectRefusal(store, /is damaged/, { name: "tiny-gguf:q8_0" });
    writeFileSync(join(store, blobPath(hashOf(weights))), weights);
    expect((await add(store, { name: "tiny-gguf:q8_0" })).manifest.hash).toBe(hashOf(manifest));
  });

  test("a write that fails part way leaves the store as it was", async () => {
    await add(fileWith("first.gguf", await testGguf({ context: 4096 })));
    const before = await state();
    // A limit on file size fails a write as a full disk does, after the check for room has passed.
    const prefix = ["sh", "-c", 'trap "" XFSZ; ulimit -f 64; exec "$@"', "sh"];
    const args = ["model", "add", fileWith("m.gguf", weights), "--lab", lab.file];
    const result = await airlab(args, { env: { AIRLAB_HOME: job.home.root }, prefix });
    expect(result).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("EFBIG") });
    expect(await state()).toEqual(before);
    expect(await contentsOf(job.home.tmp)).toEqual({});
  });

  test.skipIf(process.getuid() !== 0)("a store on a full disk says so (needs root, to mount one)", async () => {
    const script = 'mkdir -p "$0" && mount -t tmpfs -o size=64k none "$0" && "$@"; echo "exit $?"; find "$0" -type f';
    const prefix = ["unshare", "--mount", "sh", "-c", script, job.home.models];
    const args = ["model", "add", fileWith("m.gguf", weights), "--lab", lab.file];
    const before = await state();
    const result = await airlab(args, { env: { AIRLAB_HOME: job.home.root }, prefix });
    expect(result).toMatchObject({ stdout: "exit 3\n", stderr: expect.stringContaining("The disk is full") });
    expect(await state()).toEqual(before);
  });
});

describe("the store and the lock", () => {
  test("a blob goes with the last model that uses it", async () => {
    const empty = await state();
    for (const name of ["a", "b"]) await add(fileWith("m.gguf", weights), { name });
    expect(await removeModel(job, lab, "a:latest")).toBe(0);
    expect(await listModels(job.home, lab)).toMatchObject([{ name: "b:latest", state: "locked" }]);
    await add(fileWith("m.gguf", await testGguf({ context: 4096 })), { name: "b" });
    expect(await contentsOf(job.home.models)).not.toHaveProperty([blobPath(hashOf(weights))]);
    await expect(removeModel(job, lab, "c:latest")).rejects.toMatchObject({ remedy: 'Did you mean "b:latest"?' });
    await removeModel(job, lab, "b:latest");
    expect(await state()).toEqual(empty);
  });

  test("the list tells where the store and a lock differ", async () => {
    const other = await openLab(join(labFolder(), "lab.yaml"));
    for (const name of ["changed", "damaged"]) await add(fileWith("m.gguf", weights), { name });
    const different = fileWith("m.gguf", await testGguf({ context: 4096 }));
    for (const name of ["changed", "unlocked"]) await addModel(job, other, different, { name });
    rmSync(join(job.home.models, blobPath(hashOf(weights))));
    for (const { name, state } of await listModels(job.home, lab)) expect(name).toBe(`${state}:latest`);
  });

  test("locking anew keeps the models", async () => {
    const model = await add(fileWith("m.gguf", weights));
    const { lock } = await updateLock(job, {}, { ...lab, config: { ...lab.config, context: 4096 } });
    expect(lock.models).toEqual([model]);
  });

  test("the built-in lab locks its models in the home, and a warning keeps the model", async () => {
    const shipped = readFileSync(asset("lab.lock.json"), "utf8");
    vi.stubEnv("AIRLAB_HOME", job.home.root);
    const file = fileWith("m.gguf", await testGguf({ context: 4096, jinja: "" }));
    const result = await airlab(["model", "add", file, "--json"], {
      env: { AIRLAB_HOME: job.home.root },
      cwd: folderWith(),
    });
    expect(result.exitCode).toBe(0);
    expect(result.json.warnings.map(({ id }) => id)).toEqual(["context", "tools"]);
    expect((await requireFreshLock(await openLab(asset("lab.yaml")))).models).toMatchObject([{ name: "m:latest" }]);
    expect(readFileSync(asset("lab.lock.json"), "utf8")).toBe(shipped);
  });
});
