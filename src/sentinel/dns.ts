import dnsPacket from "dns-packet";

export interface DnsQuery {
  host?: string;
  /** The record type, or "malformed". */
  detail: string;
  /** It asks for this machine's own name or address, and carries nothing else. */
  own: boolean;
}

const OWN_NAMES = ["localhost", "airlab", "1.0.0.127.in-addr.arpa", `1.${"0.".repeat(31)}ip6.arpa`];
const NAME_ERROR = 3;
const POOL = { prefix: "198.51.100.", first: 129, size: 126 };

export function parseQuery(bytes: Buffer): DnsQuery {
  const message = decode(bytes);
  const question = message?.questions?.[0];
  if (!message || !question) return { detail: "malformed", own: false };
  const host = question.name.toLowerCase();
  const plain =
    dnsPacket.decode.bytes === bytes.length &&
    message.type === "query" &&
    bytes.readUInt16BE(4) === 1 &&
    bytes.readUInt32BE(6) === 0 &&
    (message.additionals ?? []).every(({ type }) => type === "OPT");
  return { host, detail: question.type, own: plain && OWN_NAMES.includes(host) };
}

/** Gives each name an address of its own, so that a later packet to that address tells the name. */
export class Resolver {
  private readonly names: string[] = [];
  private next = 0;

  /** Only A records exist: a client that was also given an IPv6 address would try twice. */
  answer(bytes: Buffer): Buffer | undefined {
    const message = decode(bytes);
    const question = message?.questions?.[0];
    if (!question || message?.type !== "query") return undefined;
    const { name, type } = question;
    try {
      return dnsPacket.encode({
        id: message.id,
        type: "response",
        flags: dnsPacket.RECURSION_DESIRED | dnsPacket.RECURSION_AVAILABLE | (type === "PTR" ? NAME_ERROR : 0),
        questions: [question],
        answers: type === "A" ? [{ name, type, ttl: 0, data: this.addressOf(name.toLowerCase()) }] : [],
      });
    } catch {
      return undefined;
    }
  }

  nameOf(address: string | undefined): string | undefined {
    if (!address?.startsWith(POOL.prefix)) return undefined;
    return this.names[Number(address.slice(POOL.prefix.length)) - POOL.first];
  }

  private addressOf(name: string): string {
    if (OWN_NAMES.includes(name)) return "127.0.0.1";
    if (!this.names.includes(name)) this.names[this.next++ % POOL.size] = name;
    return `${POOL.prefix}${POOL.first + this.names.indexOf(name)}`;
  }
}

function decode(bytes: Buffer): dnsPacket.DecodedPacket | undefined {
  // The decoder makes room for as many records as the header claims.
  if (bytes.length < 12 || [4, 6, 8, 10].some((at) => bytes.readUInt16BE(at) > bytes.length)) return undefined;
  try {
    return dnsPacket.decode(bytes);
  } catch {
    return undefined;
  }
}
