const unset = (bytes) => Array(bytes).fill("00").join(":");
const tunnel = (type, bytes) => ({ flags: "0x80", type, iflink: "0", address: unset(bytes), broadcast: unset(bytes) });
const tap = { ...tunnel("1", 6), flags: "0x1002", broadcast: "ff:ff:ff:ff:ff:ff" };

/** What `ip link` shows in a new namespace of a kernel with every tunnel driver, as /sys/class/net spells it. */
export const PLACEHOLDERS = {
  tunl0: tunnel("768", 4),
  gre0: tunnel("778", 4),
  gretap0: tap,
  erspan0: tap,
  ip_vti0: tunnel("768", 4),
  ip6_vti0: tunnel("769", 16),
  sit0: tunnel("776", 4),
  ip6tnl0: tunnel("769", 16),
  ip6gre0: tunnel("823", 16),
};

/** The text of each file of these interfaces, by its path. */
export function filesOf(links, prefix = "") {
  return Object.fromEntries(
    Object.entries(links).flatMap(([name, files]) =>
      Object.entries(files).map(([file, value]) => [`${prefix}${name}/${file}`, `${value}\n`]),
    ),
  );
}
