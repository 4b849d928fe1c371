import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { diagnoseGpu, diagnosePlacement } from "../../src/host/lab/doctor/gpu.ts";
import { analyzeSeal } from "../../src/host/lab/seal/analyze.ts";
import { readContainers } from "../../src/host/lab/seal/seal.ts";
import { withThrowawayLab } from "../../src/host/lab/throwaway.ts";
import { writeProbeModel } from "../../src/host/provision/models/tiny-gguf.ts";
import { PROBE_MODEL } from "../../src/shared/model/probe-model.ts";
import { folderWith } from "../support/folders.ts";
import { BUILT_HOME } from "../support/home.ts";
import { testSite } from "../support/site.ts";

const HAS_GPU = existsSync("/dev/nvidiactl");

/** The default lab's images, with the CPU build of Ollama, under a lab.yaml that asks for a GPU. */
async function gpuSite() {
  const { job, site } = await testSite();
  return { job, site: { ...site, lab: { ...site.lab, config: { ...site.lab.config, device: "nvidia" } } } };
}

test.skipIf(HAS_GPU)(
  "with no GPU, the lab starts, says so, and fails the doctor (needs a machine without one)",
  async () => {
    const { job, site } = await gpuSite();
    expect(await withThrowawayLab(job, site, {}, diagnoseGpu)).toMatchObject({
      ok: false,
      detail: expect.stringContaining("no GPU"),
    });
    expect(job.events).toContainEqual({ type: "notice", text: expect.stringContaining("will run on the CPU") });
  },
);

test("a stand-in device reaches Ollama alone, and a model that is not on it is reported", async () => {
  const { job, site } = await gpuSite();
  const folder = join(BUILT_HOME, "cdi");
  const containerEdits = { deviceNodes: [{ path: "/dev/nvidia0", hostPath: "/dev/null" }] };
  mkdirSync(folder, { recursive: true });
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const spec = { cdiVersion: "0.6.0", kind: "nvidia.com/gpu", devices: [{ name: "all", containerEdits }] };
  writeFileSync(join(folder, "stand-in.json"), JSON.stringify(spec));
  const models = folderWith();
  await writeProbeModel(models, 1024);

  await withThrowawayLab(job, site, { models }, async (lab) => {
    const hasDevice = async (name) => (await lab.boxes[name].run(["test", "-c", "/dev/nvidia0"])).exitCode === 0;
    expect(await Promise.all(["ollama", "workbench", "sentinel"].map(hasDevice))).toEqual([true, false, false]);
    const facts = await readContainers(lab.containers);
    // Podman names a device by what it is on the host, so the seal is not taken in by the stand-in.
    const broken = analyzeSeal(facts, lab.terms).filter(({ ok }) => !ok);
    expect(broken).toMatchObject([{ detail: "ollama has the device /dev/null." }]);

    const load = `until ollama list; do sleep 0.2; done; ollama run ${PROBE_MODEL} Hi`;
    expect((await lab.boxes.ollama.run(["sh", "-c", load])).exitCode).toBe(0);
    expect(await diagnosePlacement(lab.boxes.ollama)).toMatchObject({
      ok: false,
      detail: expect.stringMatching(/100% of .* spilled/),
    });
  });
});
