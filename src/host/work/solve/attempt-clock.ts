/** How long a stopped agent has to hand over its files. */
const HANDOVER_MS = 60_000;

/** What cuts an attempt short: Ctrl-C, another attempt's pass, or its own time limit. */
export type Cutoff = "interrupted" | "beaten" | "time";

/** Says when an attempt must stop, and when its lab must go. The lab outlives a stop, so that the work can be saved. */
export class AttemptClock {
  /** Aborts at Ctrl-C, or when the contest is over. */
  readonly cancelled: AbortSignal;
  readonly #abandon = new AbortController();
  #outOfTime?: AbortSignal;
  #handover?: NodeJS.Timeout;

  constructor(
    private readonly interrupted: AbortSignal,
    private readonly contestOver: AbortSignal,
  ) {
    this.cancelled = AbortSignal.any([interrupted, contestOver]);
    this.cancelled.addEventListener("abort", this.#abandonSoon);
  }

  /** Aborts when the lab is to be removed, whatever runs in it. */
  get abandoned(): AbortSignal {
    return this.#abandon.signal;
  }

  get cutoff(): Cutoff | undefined {
    if (this.cancelled.aborted) return this.interrupted.aborted ? "interrupted" : "beaten";
    return this.#outOfTime?.aborted ? "time" : undefined;
  }

  /** Starts the time limit. The signal aborts when the agent must stop, for any reason. */
  start(timeoutMs: number): AbortSignal {
    this.#outOfTime = AbortSignal.timeout(timeoutMs);
    this.#outOfTime.addEventListener("abort", this.#abandonSoon);
    return AbortSignal.any([this.cancelled, this.#outOfTime]);
  }

  dispose(): void {
    for (const signal of [this.cancelled, this.#outOfTime]) signal?.removeEventListener("abort", this.#abandonSoon);
    clearTimeout(this.#handover);
  }

  /** There is nothing to hand over before the agent has started, or once another attempt has won. */
  readonly #abandonSoon = (): void => {
    const hasWork = this.#outOfTime !== undefined && !this.contestOver.aborted;
    this.#handover ??= setTimeout(() => this.#abandon.abort(), hasWork ? HANDOVER_MS : 0);
  };
}
