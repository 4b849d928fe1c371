import { appendFileSync, closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import type * as z from "zod";

const CHUNK_BYTES = 2 ** 24;

/** Adds a line of JSON. A line end comes first too, so that a line that a kill cut short cannot swallow it. */
export function appendLine(file: string, value: object): void {
  appendFileSync(file, `\n${JSON.stringify(value)}\n`);
}

/** Reads a file of JSON lines that may still be growing. A line that cannot be read is passed over. */
export class LineFollower<Schema extends z.ZodType> {
  #offset = 0;
  #rest = Buffer.alloc(0);

  constructor(
    private readonly file: string,
    private readonly schema: Schema,
  ) {}

  /** The lines that have been ended since the last call. */
  *read(): Generator<z.output<Schema>> {
    if (!existsSync(this.file)) return;
    const handle = openSync(this.file, "r");
    try {
      for (const { size } = fstatSync(handle); this.#offset < size; ) {
        const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - this.#offset));
        const length = readSync(handle, chunk, { position: this.#offset });
        if (length === 0) return;
        this.#offset += length;
        const bytes = Buffer.concat([this.#rest, chunk.subarray(0, length)]);
        const end = bytes.lastIndexOf("\n") + 1;
        this.#rest = bytes.subarray(end);
        for (const line of bytes.toString("utf8", 0, end).split("\n")) if (line) yield* this.#parse(line);
      }
    } finally {
      closeSync(handle);
    }
  }

  #parse(line: string): z.output<Schema>[] {
    try {
      return [this.schema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  }
}
