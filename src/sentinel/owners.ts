import { readFileSync } from "node:fs";
import { kernelHasIpv6 } from "../shared/traffic/interfaces.ts";
import type { NetworkAttempt } from "../shared/traffic/snapshot.ts";
import { holderOf } from "./processes.ts";

export type Owner = Pick<NetworkAttempt, "process" | "command" | "container" | "unnamed">;

const GONE: Owner = { unnamed: "it was gone too soon" };
const FLOODED: Owner = { unnamed: "there were too many tries to trace each" };
const FRESH_MS = 100;
const REMEMBER_MS = 3000;
const MAX_REMEMBERED = 4096;
/** Tracing may take this long at a stretch, and then a fifth of the time, so that a flood is still counted. */
const BURST_MS = 1000;
const SHARE = 0.2;

/** Names the process behind a source port. */
export class Owners {
  private readonly known = new Map<string, { owner: Owner; time: number }>();
  private readonly suffixes = kernelHasIpv6() ? ["", "6"] : [""];
  private credit = BURST_MS;
  private credited = performance.now();

  of(protocol: string, port: number | undefined): Owner {
    if (port === undefined) return { unnamed: "no socket could be matched to it" };
    const key = `${protocol} ${port}`;
    const now = performance.now();
    const known = this.known.get(key);
    if (known && now - known.time < FRESH_MS) return known.owner;
    const recent = known && now - known.time < REMEMBER_MS ? known.owner : undefined;

    this.credit = Math.min(BURST_MS, this.credit + (now - this.credited) * SHARE);
    this.credited = now;
    if (this.credit <= 0) return recent ?? FLOODED;
    const owner = this.trace(protocol, port) ?? recent ?? GONE;
    this.credit -= performance.now() - now;
    if (this.known.size >= MAX_REMEMBERED) this.known.clear();
    this.known.set(key, { owner, time: performance.now() });
    return owner;
  }

  private trace(protocol: string, port: number): Owner | undefined {
    for (const suffix of this.suffixes) {
      for (const inode of socketsAt(readFileSync(`/proc/net/${protocol}${suffix}`, "latin1"), port)) {
        const holder = holderOf(inode);
        if (holder) return { process: holder.process, command: holder.command, container: holder.container };
      }
    }
    return undefined;
  }
}

/** The inodes of the open sockets with this local port, in a table such as /proc/net/tcp. */
export function socketsAt(table: string, port: number): string[] {
  const hex = port.toString(16).toUpperCase().padStart(4, "0");
  const rows = table.matchAll(new RegExp(`^ *\\d+: \\w+:${hex}(?: +\\S+){7} +([1-9]\\d*)`, "gm"));
  return [...rows].map(([, inode = ""]) => inode);
}
