const UNITS = ["B", "kB", "MB", "GB", "TB"];

/** Decimal units, as engines and disks count. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), UNITS.length - 1);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${UNITS[power]}`;
}

/** Memory is sold in binary units, whichever way they are written. 0 if the text is no amount. */
export function memoryIn(typed: string): number {
  const [, number = 0, unit = ""] = /^(\d{1,7}(?:\.\d+)?) *([mgt])(?:i?b)?$/.exec(typed.trim().toLowerCase()) ?? [];
  return Math.round(Number(number) * 1024 ** (2 + "mgt".indexOf(unit)));
}
