import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { buildStage } from "../../src/host/provision/images/build-stage.ts";

/** What an Arm engine is asked, to build a stage of an x86-64 lab. */
async function requestTo(engine) {
  let request = null;
  const buildImage = async (_, options) => {
    request = options;
    return Readable.from([]);
  };
  const stage = { name: "a", tag: "a", dockerfile: "FROM scratch", files: [] };
  await buildStage(
    { ...engine, architecture: "arm64", docker: { buildImage } },
    stage,
    "linux-64",
    AbortSignal.any([]),
  );
  return request;
}

test("Podman is told of another platform, and Docker is not", async () => {
  expect((await requestTo({ kind: "podman" })).platform).toBe("linux/amd64");
  expect(await requestTo({ kind: "docker" })).not.toHaveProperty("platform");
});
