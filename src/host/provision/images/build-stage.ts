import { AirlabError } from "../../../shared/error.ts";
import type { Engine } from "../../lab/engine/engine.ts";
import { readRecords } from "../../lab/engine/records.ts";
import { tarStream } from "../../system/tar-stream.ts";
import { PLATFORMS, type Platform } from "../packages/platform.ts";
import { inlineFile } from "./context.ts";
import type { Stage } from "./stages.ts";

/**
 * What the engine is told that a stage is for. With the containerd store, Docker does not unpack a loaded image of
 * another platform, and its builder then fails on it. Emulation goes by the program, so there a stage passes as native.
 */
export function stageArchitecture(engine: Engine, platform: Platform): string {
  return engine.kind === "docker" ? engine.architecture : PLATFORMS[platform].debian;
}

/** Has the engine build one stage, whose parents exist, with networking off. */
export async function buildStage(engine: Engine, stage: Stage, platform: Platform, signal: AbortSignal): Promise<void> {
  const architecture = stageArchitecture(engine, platform);
  // A missing or damaged package should be named before the engine is asked for anything.
  const files = [];
  for (const file of stage.files) {
    const content = await file.content?.();
    files.push(content === undefined ? file : { ...file, content: async () => content });
  }
  const output = await engine.docker.buildImage(tarStream([inlineFile("Dockerfile", stage.dockerfile), ...files]), {
    t: stage.tag,
    networkmode: "none",
    nocache: true,
    forcerm: true,
    abortSignal: signal,
    ...(architecture !== engine.architecture && { platform: `linux/${architecture}` }),
    // Podman would otherwise save an image after each instruction.
    ...(engine.kind === "podman" && { layers: false }),
  });

  const failure = await readRecords(output);
  signal.throwIfAborted();
  if (failure === undefined) return;
  if (/exec format error/i.test(failure)) {
    throw new AirlabError(
      `The engine cannot run ${PLATFORMS[platform].title} programs, which building a ${platform} lab needs.`,
      "Turn on emulation (Docker Desktop has it; on Linux, install qemu-user-static), or build on such a machine.",
    );
  }
  // A script that knows the cause says so.
  const [, log, cause, advice] = /^(.*?)\s*airlab-error: ([^\n]*)\n\s*airlab-remedy: ([^\n]*)/s.exec(failure) ?? [];
  if (cause && advice) throw new AirlabError(`${cause}\n${log?.replace(/.*STEP \d[^\n]*\n?/is, "")}`.trim(), advice);
  const remedy = "If you added a package or a tool in lab.yaml, try without it. `airlab doctor` checks the engine.";
  throw new AirlabError(`Building ${stage.name} failed:\n${failure}`, remedy);
}
