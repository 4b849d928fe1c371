interface Waiter {
  need(): number;
  start(bytes: number): void;
}

/** Lets work start in order, while a core is free and the memory that it needs fits. One piece may always run. */
export class Slots {
  readonly #waiting: Waiter[] = [];
  #running = 0;
  #bytes = 0;

  constructor(
    private readonly cores: number,
    private readonly memoryBytes: number,
  ) {}

  /** `need` is asked when its turn comes, since earlier runs tell what later ones take. */
  async run<T>(need: () => number, work: () => Promise<T>): Promise<T> {
    const bytes = await new Promise<number>((start) => {
      this.#waiting.push({ need, start });
      this.#admit();
    });
    try {
      return await work();
    } finally {
      this.#running--;
      this.#bytes -= bytes;
      this.#admit();
    }
  }

  #admit(): void {
    for (let next = this.#waiting[0]; next && this.#running < this.cores; next = this.#waiting[0]) {
      const bytes = next.need();
      if (this.#running > 0 && this.#bytes + bytes > this.memoryBytes) return;
      this.#running++;
      this.#bytes += bytes;
      this.#waiting.shift()?.start(bytes);
    }
  }
}
