import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { $ } from "zx";
import { manifestDigest } from "../../src/host/transfer/bundle/oci.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { airlab, until } from "../support/cli.ts";
import { exported } from "../support/exported.ts";
import { folderWith } from "../support/folders.ts";
import { testSite } from "../support/site.ts";
import { condaTools, debianTool } from "../support/tools.ts";

/** Debian's registry on loopback, and skopeo with no settings of this machine's. */
async function startRegistry() {
  const [tools, bin, folder] = [await debianTool("docker-registry"), await condaTools("skopeo"), folderWith()];
  const settings = {
    version: "0.1",
    storage: { filesystem: { rootdirectory: folder } },
    http: { addr: "127.0.0.1:0" },
  };
  writeFileSync(join(folder, "config.yml"), JSON.stringify(settings));
  const server = spawn(join(tools, "usr/bin/docker-registry"), ["serve", join(folder, "config.yml")], {
    env: {},
    stdio: ["ignore", "ignore", "pipe"],
  });
  const ended = once(server, "exit");
  onTestFinished(async () => void (server.kill() && (await ended)));
  let log = "";
  server.stderr.on("data", (text) => (log += text));
  const address = () => /listening on (127\.0\.0\.1:\d+)/.exec(log)?.[1];
  await until(() => address() || server.exitCode !== null);
  expect(address(), log).toBeDefined();

  const run = $({ env: { PATH: process.env.PATH, HOME: folder }, quiet: true });
  const copy = (...args) => run`${join(bin, "skopeo")} --insecure-policy copy ${args}`;
  const at = (name) => `docker://${address()}/${name}`;
  return {
    push: (file, tag, ...flags) =>
      copy("--dest-tls-verify=false", ...flags, `oci-archive:${file}:${tag}`, at(tag.replace("localhost/", ""))),
    pull: (name, into) => copy("--src-tls-verify=false", at(name), `dir:${into}`),
    async manifestOf(tag) {
      const path = tag.replace("localhost/", "").replace(":", "/manifests/");
      const headers = { accept: "application/vnd.oci.image.manifest.v1+json" };
      const response = await fetch(`http://${address()}/v2/${path}`, { headers });
      const text = await response.text();
      expect(response.headers.get("docker-content-digest")).toBe(hashOf(text));
      return { digest: hashOf(text), ...JSON.parse(text) };
    },
  };
}

test("the lab's images go into a registry and come out again, with every digest unchanged", async () => {
  const [registry, folder] = [await startRegistry(), folderWith()];
  const { json } = await airlab(["export", join(folder, "images.tar"), "--json"]);
  const { images } = (await testSite()).site.build;
  expect(json.images).toEqual(Object.values(images).map(({ tag }) => tag));
  for (const [name, { tag, digest, layers }] of Object.entries(images)) {
    await registry.push(json.file, tag, "--preserve-digests");
    expect(await registry.manifestOf(tag)).toMatchObject({
      digest: json.digests[tag],
      config: { digest },
      layers: layers.map(({ hash }) => ({ digest: hash })),
    });
    // skopeo checks each blob against its digest as it pulls.
    await registry.pull(`airlab/${name}@${json.digests[tag]}`, join(folder, name));
    const hexes = [digest, ...layers.map(({ hash }) => hash)].map((hash) => hash.slice("sha256:".length));
    expect(readdirSync(join(folder, name))).toEqual(expect.arrayContaining(hexes));
  }
});

test("without --preserve-digests the layers are compressed, and only the image's id stays", async () => {
  const [registry, { build, file }] = [await startRegistry(), await exported()];
  const image = build.images.ollama;
  await registry.push(file, image.tag);
  const { digest, config } = await registry.manifestOf(image.tag);
  expect(digest).not.toBe(manifestDigest(image));
  expect(config.digest).toBe(image.digest);
});
