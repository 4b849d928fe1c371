import ipaddr from "ipaddr.js";

export interface Packet {
  protocol: string;
  /** Where it was going. */
  address?: string;
  port?: number;
  /** For a ping, its identifier, which the kernel lists as the socket's port. */
  sourcePort?: number;
  /** For TCP. A repeated SYN has the same one. */
  sequence?: number;
  /** For UDP. */
  payload?: Buffer;
}

const PROTOCOLS: Record<number, string> = {
  1: "icmp",
  2: "igmp",
  6: "tcp",
  17: "udp",
  33: "dccp",
  58: "icmp",
  132: "sctp",
  136: "udplite",
};
/** Hop-by-hop options, routing and destination options. */
const IPV6_EXTENSIONS = [0, 43, 60];
const ECHO_REQUEST = { 4: 8, 6: 128 };

/** Reads as much of an IP packet as is there. It never throws: bytes that make no sense are still a packet. */
export function parsePacket(bytes: Buffer): Packet {
  const version = (bytes[0] ?? 0) >> 4;
  const family = version === 6 ? 6 : 4;
  if (version !== family || bytes.length < (family === 6 ? 40 : 20)) return { protocol: "unknown" };

  const target = family === 6 ? bytes.subarray(24, 40) : bytes.subarray(16, 20);
  let number = bytes.readUInt8(family === 6 ? 6 : 9);
  let body = bytes.subarray(family === 6 ? 40 : (bytes.readUInt8(0) & 15) * 4);
  while (family === 6 && IPV6_EXTENSIONS.includes(number) && body.length >= 8) {
    number = body.readUInt8(0);
    body = body.subarray((body.readUInt8(1) + 1) * 8);
  }
  const protocol = PROTOCOLS[number] ?? `ip-${number}`;
  const packet: Packet = { protocol, address: ipaddr.fromByteArray([...target]).toString() };
  if (body.length < 8) return packet;
  if (protocol === "icmp" && body[0] === ECHO_REQUEST[family]) packet.sourcePort = body.readUInt16BE(4);
  if (protocol === "tcp" || protocol === "udp") packet.sourcePort = body.readUInt16BE(0);
  if (["tcp", "udp", "udplite", "sctp", "dccp"].includes(protocol)) packet.port = body.readUInt16BE(2);
  if (protocol === "tcp") packet.sequence = body.readUInt32BE(4);
  if (protocol === "udp") packet.payload = body.subarray(8);
  return packet;
}

export function isLoopback(address: string | undefined): boolean {
  return address === "::1" || (address?.startsWith("127.") ?? false);
}
