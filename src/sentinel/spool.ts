import { open, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../shared/error.ts";
import type { NetworkAttempt } from "../shared/traffic/snapshot.ts";
import { HEARTBEAT, type SpoolEvent } from "../shared/traffic/spool.ts";

/** One look-up is several packets. */
const BURST_MS = 1000;
const FIRST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 3_600_000;
/** With the ledger's own limit, this keeps a flood from pushing older entries out of the journal. */
export const MAX_REPEATS = 1000;

/** Hands the sentinel's events to the host's journal, through a folder. */
export class Spool {
  private readonly started = Date.now();
  private readonly told = new Map<number, { count: number; next: number; pause: number }>();
  private writing: Promise<unknown> = Promise.resolve();
  private written = 0;
  private repeats = 0;

  constructor(
    private readonly folder: string,
    private readonly onFault: (text: string) => void,
  ) {}

  tell(event: SpoolEvent, time = Date.now()): Promise<unknown> {
    const file = join(this.folder, `${this.started}-${String(this.written++).padStart(6, "0")}`);
    return this.inTurn(async () => {
      await writeFile(file, JSON.stringify({ time, ...event }), { flush: true });
      await rename(file, `${file}.json`);
      const folder = await open(this.folder);
      await folder.sync().finally(() => folder.close());
    });
  }

  attempt(kind: "attempt" | "repeat", attempt: NetworkAttempt, count = 1): void {
    const { protocol, host, address, port, process, container, last } = attempt;
    this.tell({ kind, protocol, host, address, port, process, container, count }, last);
  }

  /** Shows that the sentinel lives, and tells which of the ledger's rows have grown, ever less often for each. */
  beat(rows: NetworkAttempt[], now = Date.now()): Promise<unknown> {
    this.tellRepeats(rows, now);
    return this.inTurn(() => writeFile(this.heartbeat, ""));
  }

  async stop(rows: NetworkAttempt[]): Promise<void> {
    this.tellRepeats(rows, Date.now(), true);
    await this.tell({ kind: "stop" });
    await this.inTurn(() => rm(this.heartbeat, { force: true }));
  }

  /** Tells every repeat so far, and resolves once all is on disk. */
  settled(rows: NetworkAttempt[]): Promise<unknown> {
    this.tellRepeats(rows, Date.now(), true);
    return this.writing;
  }

  private get heartbeat(): string {
    return join(this.folder, `${HEARTBEAT}${this.started}`);
  }

  private tellRepeats(rows: NetworkAttempt[], now: number, atOnce = false): void {
    for (const [index, row] of rows.entries()) {
      const { count, next, pause } = this.told.get(index) ?? { count: 1, next: 0, pause: FIRST_PAUSE_MS };
      if (row.count === count || row.last - row.first < BURST_MS || (now < next && !atOnce)) continue;
      this.told.set(index, { count: row.count, next: now + pause, pause: Math.min(2 * pause, LONGEST_PAUSE_MS) });
      if (++this.repeats <= MAX_REPEATS) this.attempt("repeat", row, row.count - count);
      else if (this.repeats === MAX_REPEATS + 1)
        this.tell({ kind: "gap", why: `After ${MAX_REPEATS} repeats, no more of them are recorded for this lab.` });
    }
  }

  /** The packet log must not wait for a disk. */
  private inTurn(write: () => Promise<unknown>): Promise<unknown> {
    this.writing = this.writing
      .then(write)
      .catch((error) => this.onFault(`The journal cannot be written: ${messageOf(error).slice(0, 100)}.`));
    return this.writing;
  }
}
