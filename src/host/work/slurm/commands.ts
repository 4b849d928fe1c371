import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { AirlabError, messageOf } from "../../../shared/error.ts";
import { errorCode } from "../../../shared/system/files.ts";

const WITHIN_MS = 120_000;

/** It is in a session of its own, so that the Ctrl-C that asks to cancel an array does not lose the array's id. */
async function slurm(program: string, args: string[]): Promise<string> {
  try {
    return (await promisify(execFile)("setsid", ["--wait", program, ...args], { timeout: WITHIN_MS })).stdout;
  } catch (error) {
    if (`${errorCode(error)}` === "127" || errorCode(error) === "ENOENT")
      throw new AirlabError(`${program} is not on PATH.`, "Run this on a machine that can submit to Slurm.");
    const said = (error as { stderr?: string }).stderr?.trim() || messageOf(error);
    throw new AirlabError(`${program} failed: ${said.slice(-1000)}`, "Check `sinfo`, and what --sbatch gives it.");
  }
}

/** Returns the array's id. */
export async function submit(options: string[], script: string): Promise<string> {
  const said = await slurm("sbatch", ["--parsable", ...options, script]);
  const [, id] = /^(\d+)(;|$)/m.exec(said) ?? [];
  if (id) return id;
  throw new AirlabError(`sbatch gave no job id: ${said.slice(0, 200)}`, "Check `squeue`, and what --sbatch gives it.");
}

/** The state of each job that may yet do work, with the reason if it waits. One on a lost node may be completing for ever. */
export async function activeJobs(id: string): Promise<string[]> {
  const listed = await slurm("squeue", [
    "--noheader",
    "--array",
    `--jobs=${id}`,
    "--states=all",
    "--format=%T %r",
  ]).catch((error) => (/Invalid job id/.test(messageOf(error)) ? "" : Promise.reject(error)));
  const isOver =
    /^(COMPLETED|COMPLETING|CANCELLED|FAILED|TIMEOUT|NODE_FAIL|BOOT_FAIL|PREEMPTED|DEADLINE|OUT_OF_MEMORY|REVOKED)/;
  return listed
    .split("\n")
    .filter((line) => line.trim() && !isOver.test(line))
    .map((line) => (line.startsWith("PENDING") ? line.replace(/^PENDING (.*)/, "waiting ($1)") : "running"));
}

/** The name makes sure that an id from long ago, which Slurm may have given out again, is still this array's. */
export async function cancel(id: string, name: string): Promise<void> {
  await slurm("scancel", ["--quiet", `--name=${name}`, id]);
}
