import { messageOf } from "../../shared/error.ts";
import type { Job } from "../job.ts";
import type { LabConfig } from "../provision/lab-file/lab-schema.ts";
import { BrokenSeal } from "./seal/seal.ts";

const NO_GPU = /.*(\bCDI\b|select device driver|nvidia-container).*/i;

/** The machine that builds and audits a lab for a GPU seldom has one, so the lab may start without it. */
export async function orWithoutGpu<T>(
  job: Job,
  device: LabConfig["device"],
  start: (device: LabConfig["device"]) => Promise<T>,
): Promise<T> {
  try {
    return await start(device);
  } catch (error) {
    const [cause] = NO_GPU.exec(messageOf(error)) ?? [];
    if (!device || !cause || error instanceof BrokenSeal) throw error;
    job.progress({ type: "notice", text: `The engine has no GPU to give, so models will run on the CPU. ${cause}` });
    return start(undefined);
  }
}
