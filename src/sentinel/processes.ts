import { closeSync, constants, openSync, readdirSync, readlinkSync, readSync } from "node:fs";
import { basename } from "node:path";
import type { Namespace } from "../shared/traffic/snapshot.ts";

export type LabProcess = Namespace["processes"][number];

const MAX_COMMAND_BYTES = 512;

export function listProcesses(): LabProcess[] {
  return newestPids().flatMap((pid) => (pid === process.pid ? [] : (describeProcess(pid) ?? [])));
}

/** The process that holds a socket. A child comes before the parent that it inherited the socket from. */
export function holderOf(inode: string): LabProcess | undefined {
  const link = `socket:[${inode}]`;
  const holder = newestPids().find(
    (pid) =>
      pid !== process.pid &&
      ifThere(() => readdirSync(`/proc/${pid}/fd`))?.some(
        (fd) => ifThere(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) === link,
      ),
  );
  return holder === undefined ? undefined : describeProcess(holder);
}

function newestPids(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger).reverse();
}

function describeProcess(pid: number): LabProcess | undefined {
  const container = head(`/proc/${pid}/root/etc/airlab/container`, 32)?.trim() || "image";
  const program = ifThere(() => readlinkSync(`/proc/${pid}/exe`));
  const name = head(`/proc/${pid}/comm`, 32)?.trim();
  const command = head(`/proc/${pid}/cmdline`, MAX_COMMAND_BYTES)?.replaceAll("\0", " ").trim();
  // Read last: a process that was ending during the reads above has no command line now.
  if (command === undefined || (command === "" && program === undefined)) return undefined;
  // Runtimes rename their main thread ("MainThread"), so the file that runs is the better name.
  return { pid, container, process: program ? basename(program) : (name ?? "?"), command };
}

/** The start of a file that the watched process controls: it may be huge, or a pipe that never answers. */
function head(file: string, bytes: number): string | undefined {
  return ifThere(() => {
    const fd = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const buffer = Buffer.alloc(bytes);
      return buffer.toString("utf8", 0, readSync(fd, buffer));
    } finally {
      closeSync(fd);
    }
  });
}

/** A process may end between any two reads. */
function ifThere<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
