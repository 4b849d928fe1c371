import { existsSync, readFileSync } from "node:fs";

const ETHERNET = "1";
const UP = 0x1;

/** A kernel that has a tunnel driver puts these in every namespace. Each has its link type, from linux/if_arp.h. */
const PLACEHOLDERS = new Map(
  Object.entries({
    ...{ tunl0: "768", ip_vti0: "768", ip6tnl0: "769", ip6_vti0: "769", sit0: "776", gre0: "778", ip6gre0: "823" },
    ...{ gretap0: ETHERNET, erspan0: ETHERNET },
  }),
);

export const LINKS_FOLDER = "/sys/class/net";
/** The files in an interface's folder that tell a placeholder. */
export const LINK_FILES = ["flags", "type", "iflink", "address", "broadcast"] as const;

/** Whether an interface is the kernel's own placeholder, down and leading nowhere. Any device can take its name. */
export function isPlaceholder(name: string, read: (path: string) => string | undefined): boolean {
  const kind = PLACEHOLDERS.get(name);
  if (!kind) return false;
  const [flags = "", type, iflink, address, broadcast] = LINK_FILES.map((file) =>
    read(`${LINKS_FOLDER}/${name}/${file}`)?.trim(),
  );
  const isDown = /^0x[0-9a-f]+$/.test(flags) && (Number(flags) & UP) === 0;
  const isUnset = (end = "") => /^00(:00)+$/.test(end);
  // A veth links to its peer, and a card or a tap to itself. An IP tunnel gives its far end as its broadcast address.
  return isDown && type === kind && iflink === "0" && isUnset(address) && (kind === ETHERNET || isUnset(broadcast));
}

/** The interfaces of this network namespace, up or down, but for placeholders. */
export function listInterfaces(): string[] {
  const read = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
  return [...readFileSync("/proc/net/dev", "utf8").matchAll(/^\s*([^\s:]+):/gm)]
    .map(([, name = ""]) => name)
    .filter((name) => !isPlaceholder(name, read));
}

export function kernelHasIpv6(): boolean {
  return existsSync("/proc/net/if_inet6");
}
