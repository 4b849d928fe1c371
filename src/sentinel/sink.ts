import { once } from "node:events";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import ipaddr from "ipaddr.js";
import type { Resolver } from "./dns.ts";
import { Frames, frame } from "./frames.ts";
import { isComplete, isSocksOffer, MAX_GREETING_BYTES, parseGreeting } from "./greeting.ts";
import type { Packet } from "./packet.ts";
import { DNS_PORT, type Recorder, type Sighting } from "./recorder.ts";

/** How long a client has to say whom it wants. */
const PATIENCE_MS = 4000;
const MAX_WAITING = 2000;
const SOCKS_ACCEPT = Buffer.from([5, 0]);

/**
 * Joins each logged SYN, which has the true destination, to its redirected connection, which has the name.
 * Every SYN is recorded, whether or not a connection follows.
 */
export class Sink {
  private readonly unclaimed = new Map<string, { seen: Sighting; timer: NodeJS.Timeout }>();
  private readonly early = new Map<string, Socket>();
  private readonly talks = new Map<Socket, Promise<void>>();

  constructor(
    private readonly recorder: Recorder,
    private readonly resolver: Resolver,
  ) {}

  syn(packet: Packet): void {
    const key = `${packet.address} ${packet.sourcePort}`;
    const previous = this.unclaimed.get(key);
    if (previous && previous.seen.sequence === packet.sequence) return;
    this.giveUp(key);
    const seen = this.recorder.sight(packet);
    const socket = this.early.get(key);
    if (socket) {
      this.early.delete(key);
      this.talk(socket, seen);
    } else if (this.unclaimed.size < MAX_WAITING) {
      this.unclaimed.set(key, { seen, timer: setTimeout(() => this.giveUp(key), PATIENCE_MS) });
    } else this.recorder.connection(seen, {});
  }

  /** The socket is paused, and stays open until its owner has been traced. */
  accept(socket: Socket): void {
    const address = socket.localAddress?.replace(/%.*/, "");
    const key = `${address && ipaddr.parse(address)} ${socket.remotePort}`;
    const timer = setTimeout(() => socket.destroy(), PATIENCE_MS);
    socket.on("error", () => {});
    socket.on("close", () => {
      clearTimeout(timer);
      if (this.early.get(key) === socket) this.early.delete(key);
    });
    const seen = this.claim(key);
    if (seen) this.talk(socket, seen);
    else this.early.set(key, socket);
  }

  /** Records what is still open, with as much as is known of it. */
  async flush(): Promise<void> {
    if (this.unclaimed.size + this.talks.size > 0) await sleep(200);
    for (const key of this.unclaimed.keys()) this.giveUp(key);
    for (const socket of this.talks.keys()) socket.destroy();
    await Promise.all(this.talks.values());
  }

  private claim(key: string): Sighting | undefined {
    const entry = this.unclaimed.get(key);
    clearTimeout(entry?.timer);
    this.unclaimed.delete(key);
    return entry?.seen;
  }

  private giveUp(key: string): void {
    const seen = this.claim(key);
    if (seen) this.recorder.connection(seen, {});
  }

  private talk(socket: Socket, seen: Sighting): void {
    const talk = seen.port === DNS_PORT ? this.serveDns(socket, seen) : this.hearGreeting(socket, seen);
    this.talks.set(
      socket,
      talk.finally(() => this.talks.delete(socket)),
    );
  }

  private async hearGreeting(socket: Socket, seen: Sighting): Promise<void> {
    let bytes = Buffer.alloc(0);
    await readAll(socket, (chunk) => {
      bytes = Buffer.concat([bytes, chunk]).subarray(0, MAX_GREETING_BYTES);
      if (isSocksOffer(bytes)) socket.write(SOCKS_ACCEPT);
      else if (isComplete(bytes)) socket.resetAndDestroy();
    });
    this.recorder.connection(seen, await parseGreeting(bytes));
  }

  private async serveDns(socket: Socket, seen: Sighting): Promise<void> {
    const frames = new Frames();
    let asked = false;
    await readAll(socket, (chunk) => {
      for (const message of frames.push(chunk)) {
        asked = true;
        this.recorder.query(seen, message);
        const answer = this.resolver.answer(message);
        if (answer && !socket.writableNeedDrain) socket.write(frame(answer));
        else socket.destroy();
      }
    });
    if (!asked || frames.rest.length > 0) this.recorder.connection(seen, {});
  }
}

async function readAll(socket: Socket, onData: (chunk: Buffer) => void): Promise<void> {
  if (socket.destroyed) return;
  await once(socket.on("data", onData).resume(), "close").catch(() => {});
}
