import { setFlagsFromString } from "node:v8";

/** For a process that makes garbage for hours. V8 would let its heap grow to several times what is in use. */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1 --heap-growing-percent=30");
}
