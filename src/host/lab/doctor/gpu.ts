import type { Loaded } from "../../../shared/model/trial.ts";
import { OLLAMA_URL } from "../../../shared/policy/image.ts";
import type { Check } from "../../evidence.ts";
import { placementCheck } from "../../provision/models/check/assess.ts";
import type { RunningLab } from "../containers.ts";
import type { Box } from "../engine/box.ts";
import { devicesOf, GPU_REMEDY, isGpu } from "../engine/gpu.ts";

const LIST_LOADED = `fetch("${OLLAMA_URL}/api/ps").then((reply) => reply.text()).then(console.log)`;
const check = { id: "gpu", title: "GPU" };

/** For a lab that asks for a GPU: whether it got one, and whether the models that are loaded now lie on it. */
export async function diagnoseGpu({ containers, boxes }: RunningLab): Promise<Check> {
  if (!devicesOf((await containers.ollama.inspect()).HostConfig).some(isGpu)) {
    const detail = "lab.yaml asks for nvidia, but the engine gave the lab no GPU. Models run on the CPU.";
    return { ...check, ok: false, detail, remedy: GPU_REMEDY };
  }
  return diagnosePlacement(boxes.ollama);
}

export async function diagnosePlacement(ollama: Box): Promise<Check> {
  const { exitCode, stdout } = await ollama.run(["node", "-e", LIST_LOADED], { timeoutMs: 60_000 });
  const loaded: Loaded[] = exitCode === 0 ? (JSON.parse(stdout).models ?? []) : [];
  if (loaded.length > 0) return placementCheck(loaded);
  return {
    ...check,
    ok: true,
    detail: "given to Ollama. No model is loaded; `airlab model check NAME` tries one on it.",
  };
}
