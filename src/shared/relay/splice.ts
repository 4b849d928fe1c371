import type { Duplex } from "node:stream";

/** Joins two connections. When one closes, the other sends what it still has, and closes too. */
export function splice(a: Duplex, b: Duplex): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    from.on("error", () => to.destroy()).on("close", () => to.end().resume());
    from.pipe(to);
  }
}
