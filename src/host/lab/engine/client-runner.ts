import { which } from "zx/core";
import { AirlabError, messageOf } from "../../../shared/error.ts";
import { exists } from "../../../shared/system/files.ts";
import type { Job } from "../../job.ts";
import { DEBIAN_KEYRING } from "../../provision/packages/apt.ts";
import { type Runner, runProgram } from "../../system/program.ts";
import { pullIfAbsent, runInContainer } from "./client-container.ts";
import type { Engine } from "./engine.ts";
import { findUsersEngine } from "./find-engine.ts";

/** micromamba's own image, on Debian, so it has apt too. */
const USUAL_IMAGE = "mambaorg/micromamba:2-debian13-slim";

/** Runs a package client on this machine if it is there, and otherwise in a container of `image`. */
export function clientRunner(job: Job, image = USUAL_IMAGE): Runner {
  async function prepare(program: string): Promise<Engine> {
    const lack = `This machine has no ${program === "micromamba" ? "micromamba for Linux" : "apt with Debian's keyring"}`;
    const engine = await findUsersEngine(job).catch((error) => {
      job.signal.throwIfAborted();
      throw new AirlabError(
        `${lack}, and no container to run it in. ${messageOf(error)}`,
        "Install it, or start Docker or Podman (`systemctl --user start podman.socket`).",
      );
    });
    job.progress({ type: "notice", text: `${lack}, so it runs in ${image}.` });
    await pullIfAbsent(job, engine, image);
    return engine;
  }
  let ready: Promise<Engine> | undefined;
  return async (command, options) => {
    const [program = ""] = command;
    if (await runsHere(program)) return runProgram(command, { signal: job.signal, ...options });
    ready ??= prepare(program);
    return runInContainer(job, await ready, image, command, options);
  };
}

async function runsHere(program: string): Promise<boolean> {
  // It comes with Node, and the image has none.
  if (program === "npm") return true;
  if (process.platform !== "linux") return false;
  if (program.startsWith("apt-") && !(await exists(DEBIAN_KEYRING))) return false;
  return (await which(program, { nothrow: true })) !== null;
}
