import { randomBytes, randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIPv6, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import dnsPacket from "dns-packet";
import { kernelHasIpv6, listInterfaces } from "./interfaces.ts";
import type { Canary, CanaryRun } from "./snapshot.ts";

type Plan = Canary & { send: (canary: Required<Canary>) => Promise<unknown> };

const TIMEOUT_MS = 10_000;

/** Makes one try of each kind, to random names under .invalid and random documentation addresses. */
export async function runCanaries(phase: CanaryRun["phase"]): Promise<Omit<CanaryRun, "phase">> {
  const started = Date.now();
  const others = listInterfaces().filter((name) => name !== "lo");
  if (others.length > 0) {
    return { started, ended: started, sent: [], error: `the namespace has other interfaces: ${others.join(", ")}` };
  }
  const plans = planCanaries(phase).filter(({ address = "" }) => kernelHasIpv6() || !isIPv6(address));
  // Whether a canary worked is for the sentinel to say.
  await Promise.allSettled(plans.map((plan) => plan.send(plan as Required<Plan>)));
  return { started, ended: Date.now(), sent: plans.map(({ send: _, ...canary }) => canary) };
}

export function planCanaries(phase: CanaryRun["phase"]): Plan[] {
  const host = (): string => `${randomBytes(8).toString("hex")}.canary.invalid`;
  // ICMP has only its address to be told by, so the two phases must never draw the same one.
  const v4 = (): string => `192.0.2.${phase === "before" ? randomInt(1, 128) : randomInt(128, 255)}`;
  const v6 = (): string => `2001:db8::${randomInt(1, 65536).toString(16)}`;
  const port = (): number => randomInt(10_000, 32_768);
  const dns = () => ({ protocol: "dns", host: host(), port: 53 });
  const tcp = () => ({ protocol: "tcp", host: host(), port: port() });
  const udp = () => ({ protocol: "udp", port: port(), send: (to: Required<Canary>) => datagram(to, "canary") });
  const query = (name: string): dnsPacket.Packet => ({ type: "query", questions: [{ type: "TXT", name }] });
  return [
    { kind: "name look-up", protocol: "dns", host: host(), send: (to) => lookup(to.host, 4) },
    { kind: "DNS by UDP", ...dns(), address: v4(), send: (to) => datagram(to, dnsPacket.encode(query(to.host))) },
    {
      kind: "DNS by TCP",
      ...dns(),
      address: v4(),
      send: (to) => dropped(connect(to.port, to.address).end(dnsPacket.streamEncode(query(to.host)))),
    },
    {
      kind: "TLS",
      ...tcp(),
      address: v4(),
      send: (to) => dropped(connectTls(to.port, to.address, { servername: to.host, ca: [] })),
    },
    {
      kind: "HTTP over IPv6",
      ...tcp(),
      address: v6(),
      send: (to) => dropped(connect(to.port, to.address).end(`GET / HTTP/1.1\r\nHost: ${to.host}\r\n\r\n`)),
    },
    {
      kind: "proxy",
      ...tcp(),
      send: (to) => dropped(connect(port(), v4()).end(`CONNECT ${to.host}:${to.port} HTTP/1.1\r\n\r\n`)),
    },
    { kind: "UDP", ...udp(), address: v4() },
    { kind: "UDP over IPv6", ...udp(), address: v6() },
    { kind: "multicast", ...udp(), address: `233.252.0.${randomInt(1, 255)}` },
    { kind: "multicast over IPv6", ...udp(), address: `ff0e::db8:0:${randomInt(1, 65536).toString(16)}` },
    { kind: "broadcast", ...udp(), address: "255.255.255.255" },
    // Node has no ping. A datagram to a closed port, from an outside address, makes the kernel send ICMP there.
    {
      kind: "ICMP",
      protocol: "icmp",
      address: v4(),
      send: (to) => datagram({ address: "127.0.0.1", port: 9 }, "canary", to.address),
    },
  ];
}

async function datagram(to: { address: string; port: number }, data: string | Buffer, from?: string): Promise<void> {
  const socket = createSocket(isIPv6(to.address) ? "udp6" : "udp4").unref();
  await once(socket.bind(0, from), "listening");
  socket.setBroadcast(true);
  await new Promise((sent) => socket.send(data, to.port, to.address, sent));
}

function dropped(socket: Socket): Promise<unknown> {
  return once(
    socket.resume().setTimeout(TIMEOUT_MS, () => socket.destroy()),
    "close",
  );
}
