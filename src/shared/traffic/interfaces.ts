import { existsSync, readFileSync } from "node:fs";
import { networkInterfaces } from "node:os";

/** A kernel with a tunnel module loaded puts these in every namespace, down and with no far end. */
const PLACEHOLDERS = /^(tunl|sit|gre|gretap|erspan|ip_vti|ip6_vti|ip6tnl|ip6gre)0$/;

/** The interfaces of this network namespace, up or down. */
export function listInterfaces(): string[] {
  const inUse = networkInterfaces();
  return [...readFileSync("/proc/net/dev", "utf8").matchAll(/^\s*([^\s:]+):/gm)]
    .map(([, name = ""]) => name)
    .filter((name) => !PLACEHOLDERS.test(name) || name in inUse);
}

export function kernelHasIpv6(): boolean {
  return existsSync("/proc/net/if_inet6");
}
