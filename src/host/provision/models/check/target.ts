import { totalmem } from "node:os";
import { badInput } from "../../../../shared/error.ts";
import { runProgram } from "../../../system/program.ts";
import { memoryIn } from "../../../text/bytes.ts";
import type { LabConfig } from "../../lab-file/lab-schema.ts";
import type { Target } from "./assess.ts";

/** The lab on this machine, or on one with the `stated` memory. A GPU's memory counts too. */
export async function targetOf({ context, device }: LabConfig, stated?: string): Promise<Target> {
  if (stated !== undefined) return { context, device, memory: { bytes: parseMemory(stated), isStated: true } };
  const own = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return { context, device, memory: { bytes: own + (device === "nvidia" ? await gpuBytes() : 0), isStated: false } };
}

export function parseMemory(typed: string): number {
  if (memoryIn(typed) > 0) return memoryIn(typed);
  throw badInput(`"${typed}" is not an amount of memory.`, "Write a number and a unit, such as --memory 64GB.");
}

async function gpuBytes(): Promise<number> {
  const query = ["nvidia-smi", "--query-gpu=memory.total", "--format=csv,noheader,nounits"];
  const mebibytes = (await runProgram(query, { remedy: "" }).catch(() => "")).match(/\d+/g) ?? [];
  return mebibytes.reduce((sum, text) => sum + Number(text) * 2 ** 20, 0);
}
