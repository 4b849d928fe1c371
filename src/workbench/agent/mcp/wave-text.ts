import type { Window } from "../../judge/waves/window.ts";

const MAX_DIGITS = 32;

/** One line for each time, with the names repeated: small models lose their place in columns. */
export function formatWindow({ timescale, time, end, names, omitted, rows }: Window): string {
  const current = rows.findLast((row) => row.time <= time);
  return [
    `Times are in units of ${timescale}. > marks the values at ${time}.`,
    ...rows.map((row) => {
      const values = names.map((name, at) => `${name}=${formatValue(row.values[at] ?? "x")}`);
      return `${row === current ? ">" : " "} ${row.time}: ${values.join(" ")}`;
    }),
    ...(end === undefined ? [] : [`The run ended at ${end}.`]),
    ...(omitted > 0 ? [`${omitted} more signals are not shown; name the ones that you need.`] : []),
  ].join("\n");
}

function formatValue(value: string): string {
  if (/^[rs]/.test(value)) return value.slice(1, 1 + MAX_DIGITS);
  if (/^(x+|z+)$/.test(value)) return value.charAt(0);
  if (/[^01]/.test(value)) return `'b${lowDigits(value)}`;
  const number = BigInt(`0b${value || 0}`);
  return number < 2 ** 16 ? String(number) : `'h${lowDigits(number.toString(16))}`;
}

const lowDigits = (digits: string): string => (digits.length > MAX_DIGITS ? `...${digits.slice(-MAX_DIGITS)}` : digits);
