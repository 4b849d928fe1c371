import { ifPresent, readText } from "../../shared/system/files.ts";

/** Whether this is an x86-64 Linux machine whose processor has no AVX2. */
export async function lacksAvx2(cpuinfo = "/proc/cpuinfo"): Promise<boolean> {
  const flags = /^flags\s*:(.*)$/m.exec((await ifPresent(readText(cpuinfo))) ?? "")?.[1];
  return flags !== undefined && !flags.split(" ").includes("avx2");
}
