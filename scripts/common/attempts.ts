import { describeEntry } from "../../src/host/lab/journal/describe.ts";
import type { JournalEntry } from "../../src/host/lab/journal/entry.ts";
import { attemptsAmong, gapsAmong } from "../../src/host/lab/journal/news.ts";

const SHOWN = 10;

/** Lines on the attempts and gaps among some entries of the journal. None if there is neither. */
export function newsLines(entries: JournalEntry[]): string[] {
  const shown = (title: string, found: JournalEntry[]) =>
    found.length === 0
      ? []
      : [
          title,
          ...found.slice(0, SHOWN).map((entry) => `  ${describeEntry(entry)}`),
          ...(found.length > SHOWN ? [`  \`airlab journal\` has ${found.length - SHOWN} more.`] : []),
        ];
  return [
    ...shown("The lab tried to reach a network. Each attempt was blocked:", attemptsAmong(entries)),
    ...shown("The journal may have missed an attempt:", gapsAmong(entries)),
  ];
}
