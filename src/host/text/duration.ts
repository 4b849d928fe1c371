import { badInput } from "../../shared/error.ts";

const MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 };
const MAX_MS = 7 * 24 * 3_600_000;

/** Milliseconds in "90s", "10m" or "1h30m". A bare number is seconds. */
export function parseDuration(text: string): number {
  const compact = text
    .toLowerCase()
    .replace(/\s/g, "")
    .replace(/^[\d.]+$/, "$&s");
  const parts = [...compact.slice(0, 100).matchAll(/(\d+(?:\.\d+)?)(ms|min|s|m|h)/gy)];
  const total = parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (MS[unit] ?? 0), 0);
  if (parts.length > 0 && parts.map(([part]) => part).join("") === compact && total <= MAX_MS) return Math.round(total);
  throw badInput(`"${text}" is not a duration of up to a week.`, "Write it as 90s, 10m or 1h30m.");
}
