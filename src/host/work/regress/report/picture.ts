import type { WavePicture } from "../../../../shared/regress/outcome.ts";
import { type Markup, markup } from "../../../text/markup.ts";

const [STEP, ROW, HIGH, TOP, LETTER] = [46, 26, 16, 22, 7.3];
const MAX_NAME = 28;

/** A waveform as SVG. Each time at which something changed gets the same width, so that a burst and a long wait both fit. */
export function drawPicture({ names, rows, time, timescale }: WavePicture): Markup {
  const left = Math.ceil(LETTER * Math.min(MAX_NAME, Math.max(...names.map(({ length }) => length)))) + 12;
  const step = Math.max(STEP, 6.2 * Math.max(...rows.map((row) => `${row.time}`.length)) + 8);
  const xOf = (column: number): number => Math.round(left + column * step);
  const [width, height] = [xOf(rows.length) + 2, TOP + names.length * ROW];
  const column = rows.findLastIndex((row) => row.time <= time);
  const moment = xOf(column + (rows[column]?.time === time ? 0 : 0.5));

  const traces = names.map((name, signal) => {
    const values = rows.map((row) => row.values[signal] ?? "x");
    const top = TOP + signal * ROW;
    const isBit = values.every((value) => value.length === 1);
    const spans = values.flatMap((value, from) => {
      const to = values.findIndex((other, at) => at > from && other !== value);
      return value === values[from - 1] ? [] : [{ value, start: xOf(from), end: xOf(to < 0 ? values.length : to) }];
    });
    const shapes = spans.map(({ value, start, end }, at) => {
      const level = top + (value === "1" ? 0 : HIGH);
      if (isBit && /^[01]$/.test(value))
        return markup`<path d="${at > 0 ? `M${start} ${top}v${HIGH}` : ""}M${start} ${level}H${end}"/>`;
      const text = textOf(value);
      const room = Math.floor((end - start - 8) / LETTER);
      const outline = `M${start} ${top + HIGH / 2}l3 ${-HIGH / 2}H${end - 3}l3 ${HIGH / 2}l-3 ${HIGH / 2}H${start + 3}z`;
      return markup`<g><title>${text}</title><path class="${/^[01xz]*[xz]/.test(value) && "unknown"}" d="${outline}"/>
<text x="${start + 5}" y="${top + 12}">${text.length > room ? `…${text.slice(1 - room)}` : text}</text></g>`;
    });
    const label = name.length > MAX_NAME ? `…${name.slice(1 - MAX_NAME)}` : name;
    return markup`<g class="signal"><text x="0" y="${top + 12}"><title>${name}</title>${label}</text>${shapes}</g>\n`;
  });
  const axis = rows.map((row, at) => markup`<text class="axis" x="${xOf(at) + 3}" y="12">${row.time}</text>`);
  return markup`<svg class="picture" role="img" aria-label="Signals around time ${time}" width="${width}" height="${height}">
${axis}${traces}<path class="moment" d="M${moment} 0V${height}"/></svg>
<small>The dashed line is the failure, at ${time}. Times are in units of ${timescale}, and not to scale. Values are in hexadecimal.</small>`;
}

/** A value is bits, or "r" and a real number. */
function textOf(value: string): string {
  if (/^[01]+$/.test(value)) return BigInt(`0b${value}`).toString(16);
  return /^(x+|z+)$/.test(value) ? value.charAt(0) : value.replace(/^[rs]/, "");
}
