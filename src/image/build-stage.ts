import { createInterface } from "node:readline";
import type { Engine } from "../engine/engine.ts";
import { AirlabError } from "../error.ts";
import { lastLines } from "../system/program.ts";
import { inlineFile } from "./context.ts";
import type { Stage } from "./stages.ts";
import { tarStream } from "./tar-stream.ts";

/** Has the engine build one stage, whose parents exist, with networking off. */
export async function buildStage(engine: Engine, stage: Stage, signal: AbortSignal): Promise<void> {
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
    // Podman would otherwise save an image after each instruction of a stage whose layers nobody keeps.
    ...(engine.kind === "podman" && stage.name.endsWith("-files") && { layers: false }),
  });

  // A failure comes as a record in a response whose status is 200.
  let log = "";
  // The loop gets the stream's errors, but one can still come after it has ended.
  for await (const line of createInterface({ input: output }).on("error", () => {})) {
    const record: { stream?: string; error?: string } = line ? JSON.parse(line) : {};
    log = (log + (record.stream ?? "") + (record.error ?? "")).slice(-20_000);
    if (record.error) {
      const remedy = "If you added a package in lab.yaml, try without it. `airlab doctor` checks the engine.";
      throw new AirlabError(`Building ${stage.name} failed:\n${lastLines(log, 20)}`, remedy);
    }
  }
  signal.throwIfAborted();
}
