import { chalk } from "zx/core";
import type { Check } from "../../src/host/evidence.ts";
import { formatBytes } from "../../src/host/text/bytes.ts";
import type { Progress } from "../../src/shared/progress.ts";
import { printable } from "../../src/shared/text/printable.ts";

/** Text of several lines, with nothing in it that could drive the terminal. */
export const printableLines = (text: string): string =>
  text.replaceAll("\t", "  ").split("\n").map(printable).join("\n");

export const hasColour = (): boolean => Boolean(process.stdout.isTTY) && chalk.level > 0 && !process.env.NO_COLOR;

/** What removes an unfinished line of progress. */
export const clearLine = (stream: NodeJS.WriteStream): string => (stream.isTTY ? "\r\x1b[K" : "");

/** Progress on standard error: a line that updates in a terminal, and one every ten seconds in a log. */
export function progressPrinter(stream: NodeJS.WriteStream = process.stderr): Progress {
  let transfer = { subject: "", since: 0, from: 0, printed: 0 };
  return (event) => {
    const clear = clearLine(stream);
    if (event.type === "step" || event.type === "notice") {
      stream.write(`${clear}${event.type === "notice" ? "note: " : ""}${printableLines(event.text)}\n`);
      return;
    }
    const { text, done, total } = event;
    const now = Date.now();
    const subject = event.type === "count" ? `${total}` : text;
    if (subject !== transfer.subject) transfer = { subject, since: now, from: done, printed: now };
    const isDone = total > 0 && done >= total;
    if (isDone) stream.write(clear);
    if (isDone || now - transfer.printed < (stream.isTTY ? 200 : 10_000)) return;
    transfer.printed = now;
    const rate = ((done - transfer.from) * 1000) / (now - transfer.since);
    const left = total > 0 && rate > 0 ? `, ${Math.ceil((total - done) / rate)} s left` : "";
    const line = `${printable(text)}${event.type === "bytes" ? `: ${amounts(done, total, rate)}` : ""}${left}`;
    stream.write(stream.isTTY ? `${clear}${line.slice(0, (stream.columns || 80) - 1)}\r` : `${line}\n`);
  };
}

/** Zeros would read as a stall, when the work has only not reached its bytes yet. A total of 0 is unknown. */
function amounts(done: number, total: number, rate: number): string {
  if (done <= 0) return total > 0 ? `preparing, with ${formatBytes(total)} to go` : "preparing";
  const speed = rate >= 1 ? `, ${formatBytes(rate)}/s` : "";
  return `${formatBytes(done)} ${total > 0 ? `of ${formatBytes(total)}` : "so far"}${speed}`;
}

export function formatChecks(checks: Check[]): string {
  return checks
    .map(({ ok, title, detail, remedy }) => {
      const text = `${title}: ${detail}${!ok && remedy ? `\n${remedy}` : ""}`;
      return `${ok ? "ok  " : "FAIL"}  ${printableLines(text).replaceAll("\n", "\n      ")}`;
    })
    .join("\n");
}
