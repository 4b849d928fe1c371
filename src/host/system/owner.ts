import { readFileSync } from "node:fs";
import { errorCode } from "../../shared/system/files.ts";

/** Names a process in a way that a later process with the same number, even after a reboot, does not share. */
export function processStamp(pid: number = process.pid): string {
  return `${pid}-${startOf(pid)}`;
}

export function isRunning(stamp: string): boolean {
  const pid = Number.parseInt(stamp, 10);
  if (!(pid > 0)) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) !== "EPERM") return false;
  }
  return processStamp(pid) === stamp;
}

export function bootId(): string {
  return readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
}

function startOf(pid: number): string {
  if (process.platform !== "linux") return "0";
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? "gone" : `${bootId().slice(0, 8)}${fields[19]}`;
  } catch {
    return "gone";
  }
}
