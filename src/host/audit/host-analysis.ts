import type { Check } from "../evidence.ts";
import type { HostFacts } from "./host-facts.ts";
import type { HostReport } from "./report/schema.ts";

/** A live link or radio is a connection. Settings for a network that is not there now only raise a doubt. */
export function analyzeHost({ interfaces, routes, radios, resolvers, proxies }: HostFacts): HostReport {
  const external = interfaces.filter(({ internal }) => !internal);
  const links = external
    .filter(({ live }) => live)
    .map(({ name, addresses }) => (addresses.length > 0 ? `${name} (${addresses.join(", ")})` : name));
  const unread = external.filter(({ live }) => live === undefined).map(({ name }) => `${name} (state unknown)`);
  const radiosOn = radios?.filter(({ on }) => on).map(({ name }) => name);
  const waysOut = routes
    ?.filter(({ destination, gateway }) => gateway || destination === "default")
    .map(({ destination, gateway, device }) => `${destination}${gateway ? ` via ${gateway}` : ""} on ${device}`);

  const checks = [
    none("interfaces", "Live network links", [...links, ...unread], "Unplug or disable each link."),
    none("radios", "Radios that are on", radiosOn, "Turn them off, as with `rfkill block all`, or remove them."),
    none("routes", "Routes to other networks", waysOut, "Remove the gateway from the network settings."),
    none(
      "resolvers",
      "Name servers on other machines",
      resolvers.filter((address) => !/^(127\.|\[?::1(\]|$))/.test(address)),
      "Remove them from the network settings.",
    ),
    none(
      "proxies",
      "Proxy settings",
      [...new Set(proxies.map(({ name, value }) => `${name}=${value}`))],
      "Unset them, in the shell and in /etc/environment.",
    ),
  ];
  const bridges = interfaces.filter(({ internal }) => internal).map(({ name }) => name);
  const connected = links.length > 0 || Boolean(radiosOn?.length);
  return {
    format: 1,
    verdict: connected ? "connected" : checks.every(({ ok }) => ok) ? "air-gapped" : "inconclusive",
    checks,
    notes: [
      "This is the machine's state at one moment. It was read, and nothing was sent.",
      "A link to an isolated network counts as connected: only a probe could tell the two apart.",
      "From inside a container, WSL or a virtual machine, this describes the guest alone.",
      ...(bridges.length > 0 ? [`Not counted, as they only join local guests: ${bridges.join(", ")}.`] : []),
    ],
  };
}

function none(id: string, title: string, found: string[] | undefined, remedy: string): Check {
  const check = { id: `host-${id}`, title };
  if (!found) return { ...check, ok: false, detail: "These cannot be read on this system.", remedy: "Check by hand." };
  return found.length > 0
    ? { ...check, ok: false, detail: found.join("; "), remedy }
    : { ...check, ok: true, detail: "None." };
}
