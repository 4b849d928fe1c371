import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { messageOf } from "../shared/error.ts";
import { kernelHasIpv6, listInterfaces } from "../shared/traffic/interfaces.ts";
import type { NetworkAttempt, TrafficSnapshot } from "../shared/traffic/snapshot.ts";
import { HEARTBEAT_MS, SPOOL_MOUNT } from "../shared/traffic/spool.ts";
import { Resolver } from "./dns.ts";
import { countReported, countUnrouted, type Listeners, raiseFirewall } from "./firewall.ts";
import { Ledger } from "./ledger.ts";
import { Owners } from "./owners.ts";
import { CONTROL_SOCKET, READY_FILE, RUN_FOLDER } from "./paths.ts";
import { Recorder } from "./recorder.ts";
import { Sink } from "./sink.ts";
import { Spool } from "./spool.ts";
import { Tap } from "./tap.ts";

export type SentinelEvent = { watching: true } | { attempt: NetworkAttempt } | { fault: string };

const MAX_CONNECTIONS = 512;
const MAX_FAULTS = 10;

/** Starts to watch this network namespace, for as long as the process lives. */
export async function startSentinel(tapProgram: string, emit: (event: SentinelEvent) => void): Promise<void> {
  const started = Date.now();
  rmSync(RUN_FOLDER, { recursive: true, force: true });
  mkdirSync(RUN_FOLDER, { mode: 0o700 });
  const faults: string[] = [];
  const fault = (text: string): void => {
    rmSync(READY_FILE, { force: true });
    if (faults.length >= MAX_FAULTS) return;
    faults.push(text);
    emit({ fault: text });
    spool?.tell({ kind: "gap", why: text });
  };

  const spool = existsSync(SPOOL_MOUNT) ? new Spool(SPOOL_MOUNT, fault) : undefined;
  const ledger = new Ledger((attempt) => {
    emit({ attempt });
    spool?.attempt("attempt", attempt);
  });
  const resolver = new Resolver();
  const owners = new Owners();
  const recorder = new Recorder(ledger, resolver, (protocol, port) => owners.of(protocol, port));
  const sink = new Sink(recorder, resolver);
  const tap = new Tap();
  const families = kernelHasIpv6() ? ([4, 6] as const) : ([4] as const);
  const listeners: Listeners[] = [];

  // In a host's own namespace, the rules below would cut that host off. It stays up so that the seal can be read.
  const others = listInterfaces().filter((name) => name !== "lo");
  if (others.length === 0) {
    for (const family of families) listeners.push(await listen(family, sink, resolver, owners));
    await tap.start(
      tapProgram,
      (packet) => (packet.protocol === "tcp" ? sink.syn(packet) : recorder.datagram(recorder.sight(packet))),
      () => fault("The packet log stopped."),
    );
    raiseFirewall(listeners);
  } else fault(`It does not watch, because the namespace has other interfaces: ${others.join(", ")}.`);

  const snapshot = async (): Promise<TrafficSnapshot> => {
    const figures = await tap.reconcile(countReported).catch(() => {
      fault("The firewall's counter cannot be read.");
      return { counted: tap.logged, logged: tap.logged };
    });
    await sink.flush();
    await spool?.settled(ledger.attempts);
    const { attempts, overflow } = ledger;
    const unrouted = await countUnrouted(listeners);
    return { format: 1, started, taken: Date.now(), attempts, ...figures, unrouted, overflow, faults };
  };
  const control = createServer(async (socket) => socket.on("error", () => {}).end(JSON.stringify(await snapshot())));
  await once(control.listen(CONTROL_SOCKET), "listening");

  // If this process ended, the user's session would end with it. A fault already rules out a good verdict.
  process.on("uncaughtException", (error) => fault(`Internal error: ${messageOf(error).slice(0, 200)}.`));
  await Promise.all([spool?.beat([]), spool?.tell({ kind: "start" })]);
  const beating = setInterval(() => spool?.beat(ledger.attempts), HEARTBEAT_MS);
  process.once("SIGTERM", async () => {
    clearInterval(beating);
    const { counted, logged, unrouted } = await snapshot();
    const missed = Math.max(0, counted - logged) + unrouted;
    if (missed > 0) spool?.tell({ kind: "gap", why: `The kernel counted ${missed} packets that the sentinel missed.` });
    await spool?.stop(ledger.attempts);
    process.exit();
  });
  writeFileSync(READY_FILE, "");
  if (faults.length === 0) emit({ watching: true });
}

async function listen(family: 4 | 6, sink: Sink, resolver: Resolver, owners: Owners): Promise<Listeners> {
  const [loopback, host] = family === 4 ? ["127.0.0.1", "0.0.0.0"] : ["::1", "::"];
  const tcp = createServer({ pauseOnConnect: true }, (socket) => sink.accept(socket));
  tcp.maxConnections = MAX_CONNECTIONS;
  const udp = createSocket(`udp${family}`, (message, sender) => {
    // The packet log records the query. Trace the sender now, while it still waits for the answer.
    owners.of("udp", sender.port);
    const answer = resolver.answer(message);
    if (answer && sender.port > 0) udp.send(answer, sender.port, sender.address, () => {});
  });
  await Promise.all([
    once(tcp.listen({ port: 0, host, ipv6Only: family === 6 }), "listening"),
    once(udp.bind(0, loopback), "listening"),
  ]);
  return { family, sink: (tcp.address() as AddressInfo).port, resolver: udp.address().port };
}
