import { parseQuery, type Resolver } from "./dns.ts";
import { type Greeting, placeOf } from "./greeting.ts";
import type { Ledger } from "./ledger.ts";
import type { Owner } from "./owners.ts";
import { isLoopback, type Packet } from "./packet.ts";

/** A logged packet, with what was known when it arrived. */
export interface Sighting extends Packet {
  owner: Owner;
  time: number;
  /** The name that the resolver gave this address for. */
  name?: string;
}

export const DNS_PORT = 53;
/** Multicast DNS and LLMNR ask in the same format. */
const NAME_SERVICES: Record<number, string> = { 5353: "mdns", 5355: "llmnr" };
const UDP_SERVICES: Record<number, string> = { ...NAME_SERVICES, 67: "dhcp", 123: "ntp", 443: "quic", 1900: "ssdp" };

/** Decides what is a finding, and under which name. */
export class Recorder {
  constructor(
    private readonly ledger: Pick<Ledger, "record">,
    private readonly resolver: Pick<Resolver, "nameOf">,
    private readonly ownerOf: (protocol: string, port: number | undefined) => Owner,
  ) {}

  /** Call at once: the sender may not stay. */
  sight(packet: Packet): Sighting {
    const time = Date.now();
    const owner = this.ownerOf(packet.protocol, packet.sourcePort);
    return { ...packet, owner, time, name: this.resolver.nameOf(packet.address) };
  }

  datagram(seen: Sighting): void {
    const { protocol, port = 0, payload, owner, time } = seen;
    if (payload && port === DNS_PORT) {
      this.query(seen, payload);
      return;
    }
    const asked = payload && port in NAME_SERVICES ? placeOf(parseQuery(payload).host) : {};
    const detail = payload && UDP_SERVICES[port];
    this.ledger.record({ protocol, ...destination(seen), ...asked, ...owner, detail }, time);
  }

  query(seen: Sighting, message: Buffer): void {
    const { host, detail, own } = parseQuery(message);
    const isLocal = isLoopback(seen.address);
    if (own && isLocal) return;
    const resolver = isLocal ? {} : { address: seen.name ?? seen.address, port: DNS_PORT };
    this.ledger.record({ protocol: "dns", host, ...resolver, ...seen.owner, detail }, seen.time);
  }

  connection(seen: Sighting, { detail, target, port }: Greeting): void {
    const { owner, time } = seen;
    if (seen.port === DNS_PORT) {
      this.query(seen, Buffer.alloc(0));
    } else if (detail === "proxy" && target) {
      const via = `via the proxy ${seen.name ?? seen.address} port ${seen.port}`;
      this.ledger.record({ protocol: "tcp", ...placeOf(target), port, ...owner, detail: via }, time);
    } else if (detail === "proxy" || !isLoopback(seen.address)) {
      const host = placeOf(target).host ?? seen.name;
      this.ledger.record({ protocol: "tcp", ...destination(seen), host, ...owner, detail }, time);
    }
  }
}

/** An address that the sentinel's resolver made up would only mislead. */
function destination({ name, address, port }: Sighting): { host?: string; address?: string; port?: number } {
  return name ? { host: name, port } : { address, port };
}
