import { randomBytes } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { readRecords } from "../../src/host/lab/engine/records.ts";
import { readContainer } from "../../src/host/lab/seal/facts.ts";
import { inlineFile } from "../../src/host/provision/images/context.ts";
import { tarStream } from "../../src/host/system/tar-stream.ts";
import { testSite } from "../support/site.ts";

test("the seal passes over an image's own volume, but not over one that is only named like it", async () => {
  const { engine, build } = (await testSite()).site;
  const { docker } = engine;
  const [Name, Image] = [randomBytes(32).toString("hex"), `localhost/volumes:${process.pid}`];
  const context = tarStream([inlineFile("Dockerfile", `FROM ${build.images.sentinel.tag}\nVOLUME /own`)]);
  expect(await readRecords(await docker.buildImage(context, { t: Image, networkmode: "none" }))).toBeUndefined();
  await docker.createVolume({ Name });
  const HostConfig = { NetworkMode: "none", Mounts: [{ Type: "volume", Source: Name, Target: "/other" }] };
  const container = await docker.createContainer({ Image, HostConfig });
  onTestFinished(async () => {
    await container.remove({ v: true });
    await Promise.all([docker.getVolume(Name).remove(), docker.getImage(Image).remove()]);
  });

  expect((await container.inspect()).Mounts.map(({ Destination }) => Destination).sort()).toEqual(["/other", "/own"]);
  expect((await readContainer("workbench", container)).mounts.map(({ target }) => target)).toEqual(["/other"]);
});
