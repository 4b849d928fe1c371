import { constants, type FileHandle, open } from "node:fs/promises";
import { errorCode } from "../../../shared/system/files.ts";

// Weights are read, hashed and written in the same few blocks of memory, and go past the page cache. Copying them, and
// filling that cache, each cost about as much time as hashing does.

export const BLOCK_BYTES = 2 << 20;
/** Whoever asks `lendRange` for a chunk may still be using this many of the last ones, and no earlier one. */
export const LENT_CHUNKS = 4;
const READ_AHEAD = 4;

/** Direct input and output need memory that starts at a page, as that of a buffer which can grow does. */
const newBlock = (bytes: number): Buffer =>
  Buffer.from(Reflect.construct(SharedArrayBuffer, [bytes, { maxByteLength: bytes }]));

/** Like `readRange`, but each chunk is only lent: see `LENT_CHUNKS`. Another thread can read it without a copy. */
export async function* lendRange(path: string, start: number, bytes: number): AsyncGenerator<Buffer> {
  const file = await BlockFile.open(path, constants.O_RDONLY);
  const blocks: Buffer[] = [];
  const reading: Promise<Buffer>[] = [];
  try {
    for (let done = 0; done < bytes; done += BLOCK_BYTES) {
      const length = Math.min(BLOCK_BYTES, bytes - done);
      const block = (blocks.length === LENT_CHUNKS + READ_AHEAD && blocks.shift()) || newBlock(length);
      blocks.push(block);
      reading.push(inBackground(file.read(block.subarray(0, length), start + done)));
      if (reading.length === READ_AHEAD) yield* reading.splice(0, 1);
    }
    yield* reading;
  } finally {
    await Promise.allSettled(reading);
    await file.close();
  }
}

/** An open file. Whole blocks go straight to or from the medium, where its file system allows that. */
export class BlockFile {
  #direct?: Promise<FileHandle | undefined>;

  private constructor(
    private readonly path: string,
    private readonly flags: number,
    readonly plain: FileHandle,
  ) {}

  static async open(path: string, flags: number): Promise<BlockFile> {
    return new BlockFile(path, flags, await open(path, flags));
  }

  /** What it has filled, which is less than `buffer` only at the end of the file. */
  async read(buffer: Buffer, position: number): Promise<Buffer> {
    return buffer.subarray(
      0,
      await this.#move(
        buffer,
        position,
        async (handle, rest, at) => (await handle.read(rest, 0, rest.length, at)).bytesRead,
      ),
    );
  }

  async write(buffer: Buffer, position: number): Promise<void> {
    await this.#move(
      buffer,
      position,
      async (handle, rest, at) => (await handle.write(rest, 0, rest.length, at)).bytesWritten,
    );
  }

  async close(): Promise<void> {
    await Promise.all([this.plain.close(), (await this.#direct?.catch(() => undefined))?.close()]);
  }

  async #move(
    buffer: Buffer,
    position: number,
    step: (handle: FileHandle, rest: Buffer, at: number) => Promise<number>,
  ): Promise<number> {
    let done = 0;
    if (buffer.length === BLOCK_BYTES && position % BLOCK_BYTES === 0) {
      this.#direct ??= open(this.path, this.flags | (constants.O_DIRECT ?? 0)).catch(ifUnsupported);
      const direct = await this.#direct;
      done = (direct && (await step(direct, buffer, position).catch(ifUnsupported))) ?? 0;
    }
    for (let moved = 1; moved > 0 && done < buffer.length; done += moved)
      moved = await step(this.plain, buffer.subarray(done), position + done);
    return done;
  }
}

function ifUnsupported(error: unknown): undefined {
  if (errorCode(error) !== "EINVAL") throw error;
}

/** Its failure is met when it is awaited, later. */
export function inBackground<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}
