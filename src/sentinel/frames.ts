/** Splits a stream into messages that each start with a 16-bit length, as the tap and DNS over TCP send them. */
export class Frames {
  rest: Buffer = Buffer.alloc(0);

  push(chunk: Buffer): Buffer[] {
    const frames: Buffer[] = [];
    this.rest = Buffer.concat([this.rest, chunk]);
    while (this.rest.length >= 2 && this.rest.length >= 2 + this.rest.readUInt16BE(0)) {
      const end = 2 + this.rest.readUInt16BE(0);
      frames.push(this.rest.subarray(2, end));
      this.rest = this.rest.subarray(end);
    }
    return frames;
  }
}

export function frame(message: Buffer): Buffer {
  return Buffer.concat([Buffer.from([message.length >> 8, message.length & 255]), message]);
}
