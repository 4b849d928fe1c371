import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { Frames } from "./frames.ts";
import { type Packet, parsePacket } from "./packet.ts";

const SILENCE_MS = 1000;
const MAX_ROUNDS = 5;

/** The kernel's packet log, read through the `tap` program. */
export class Tap {
  logged = 0;

  /** Resolves once the log is being read. */
  start(program: string, onPacket: (packet: Packet) => void, onEnd: () => void): Promise<void> {
    const child = spawn(program, { stdio: ["ignore", "pipe", "inherit"] });
    const frames = new Frames();
    return new Promise((resolve, reject) => {
      child.on("error", reject).on("close", () => {
        reject(new Error("The packet log could not be opened."));
        onEnd();
      });
      child.stdout.on("data", (chunk: Buffer) => {
        for (const bytes of frames.push(chunk)) {
          if (bytes.length === 0) resolve();
          else {
            this.logged += 1;
            onPacket(parsePacket(bytes));
          }
        }
      });
    });
  }

  /**
   * Reads the backlog, and sets the total beside the kernel's. Packets that come meanwhile could make up for lost
   * ones, so this looks for a moment when the kernel's count stands still.
   */
  async reconcile(count: () => Promise<number>): Promise<{ counted: number; logged: number }> {
    let counted = await count();
    for (let round = 1; ; round++) {
      await this.catchUp(counted);
      const [logged, before] = [this.logged, counted];
      counted = await count();
      if (counted === before || round === MAX_ROUNDS) return { counted: before, logged };
    }
  }

  /** Waits until `count` packets have been read, or until no more come. */
  private async catchUp(count: number): Promise<void> {
    for (let idle = 0; this.logged < count && idle < SILENCE_MS; ) {
      const before = this.logged;
      await sleep(10);
      idle = this.logged === before ? idle + 10 : 0;
    }
  }
}
