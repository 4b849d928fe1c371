import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { buildStage } from "../../src/host/provision/images/build-stage.ts";
import { requireProcessor } from "../../src/host/provision/lab-file/target.ts";
import { folderWith } from "../support/folders.ts";

test("a processor with no AVX2 is refused, unless the lab has the baseline binary", async () => {
  const cpuinfo = `${folderWith({ cpuinfo: "flags\t: fpu sse2\n" })}/cpuinfo`;
  await expect(requireProcessor({}, cpuinfo)).rejects.toThrow("has no AVX2");
  await expect(requireProcessor({ avx2: false }, cpuinfo)).resolves.toBeUndefined();
});

test("an engine that cannot run the platform's programs is named (with a stand-in engine)", async () => {
  const docker = { buildImage: async () => Readable.from(['{"error":"exec /bin/sh: exec format error"}\n']) };
  const stage = { name: "base", files: [], dockerfile: "" };
  await expect(buildStage({ docker }, stage, "linux-aarch64", new AbortController().signal)).rejects.toThrow(
    "cannot run Arm programs",
  );
});
