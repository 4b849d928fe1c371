import { closeSync, openSync, readSync } from "node:fs";
import type { Keeper } from "../../../shared/check/kept-file.ts";

const PIECE_BYTES = 2 ** 18;
const FRESH_MS = 2000;

/** A keeper for the files below a folder. */
export const within =
  (keep: Keeper, folder: string | number): Keeper =>
  (piece) =>
    keep({ ...piece, file: `${folder}/${piece.file}` });

export function keepBytes(keep: Keeper, file: string, bytes: Buffer): void {
  for (let at = 0; at === 0 || at < bytes.length; at += PIECE_BYTES)
    keep({ file, data: bytes.toString("base64", at, at + PIECE_BYTES), isFirst: at === 0 });
}

export function keepFile(keep: Keeper, file: string, from: string): void {
  const buffer = Buffer.allocUnsafe(PIECE_BYTES);
  const handle = openSync(from, "r");
  for (let isFirst = true, size = PIECE_BYTES; size === PIECE_BYTES; isFirst = false) {
    size = readSync(handle, buffer);
    keep({ file, data: buffer.toString("base64", 0, size), isFirst });
  }
  closeSync(handle);
}

/** Sends a log on as it grows, in whole lines, so that `rewrite` sees no name cut in two. */
export class KeptLog {
  #text = "";
  #isFirst = true;
  #sent = Date.now();

  constructor(
    private readonly keep: Keeper,
    readonly file: string,
    private readonly rewrite: (text: string) => string,
  ) {}

  write(text: string): void {
    this.#text += text;
    if (this.#text.length > PIECE_BYTES) this.#send(this.#text.lastIndexOf("\n") + 1 || this.#text.length);
    else if (Date.now() - this.#sent > FRESH_MS) this.#send(this.#text.lastIndexOf("\n") + 1);
  }

  end(): void {
    this.#send(this.#text.length);
  }

  #send(length: number): void {
    const data = Buffer.from(this.rewrite(this.#text.slice(0, length))).toString("base64");
    this.keep({ file: this.file, data, isFirst: this.#isFirst });
    [this.#text, this.#isFirst, this.#sent] = [this.#text.slice(length), false, Date.now()];
  }
}
