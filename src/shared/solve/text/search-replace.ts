/** One search-and-replace block of a reply. */
export interface Replacement {
  search: string[];
  replace: string[];
  /** Where it starts in the reply. */
  start: number;
}

const [SEARCH, DIVIDER, REPLACE] = [/^\s*[<-]{3,9} ?SEARCH>?\s*$/i, /^\s*={3,9}\s*$/, /^\s*[>+]{3,9} ?REPLACE\s*$/i];

export const hasReplacement = (text: string): boolean => text.split("\n").some((line) => SEARCH.test(line));

/** The blocks that are complete. */
export function replacementsIn(reply: string): Replacement[] {
  const found: Replacement[] = [];
  let block: Replacement | undefined;
  let side: string[] = [];
  let at = 0;
  for (const line of reply.split("\n")) {
    if (SEARCH.test(line)) {
      side = [];
      block = { search: side, replace: [], start: at };
    } else if (side === block?.search && DIVIDER.test(line)) side = block.replace;
    else if (side === block?.replace && REPLACE.test(line)) {
      found.push(block);
      block = undefined;
    } else if (block) side.push(line);
    at += line.length + 1;
  }
  return found;
}

/** The hunks of a unified diff, by their lines alone: a model's line numbers are seldom right. */
export function hunksIn(diff: string, start: number): Replacement[] {
  const hunks: Replacement[] = [{ search: [], replace: [], start }];
  let at = start;
  for (const line of diff.trimEnd().split("\n")) {
    const hunk = hunks.at(-1) as Replacement;
    at += line.length + 1;
    if (/^(@@|--- |\+\+\+ |diff |index |\\)/.test(line)) hunks.push({ search: [], replace: [], start: at });
    else {
      const text = line.replace(/^[-+ ]/, "");
      if (line[0] !== "+") hunk.search.push(text);
      if (line[0] !== "-") hunk.replace.push(text);
    }
  }
  return hunks.filter(({ search, replace }) => search.join("\n") !== replace.join("\n"));
}

/** What `content` becomes at each place where the block fits, up to two. Indents and blank lines need not match. */
export function replaced(content: string, { search, replace }: Replacement): string[] {
  const wanted = search.map((line) => line.trim()).filter(Boolean);
  if (wanted.length === 0) return content.trim() ? [] : [`${replace.join("\n")}\n`];
  const lines = content.split("\n");
  const filled = lines.flatMap((line, number) => (line.trim() ? { text: line.trim(), number } : []));
  const joined = `\n${filled.map(({ text }) => text).join("\n")}\n`;
  const whole = placesOf(joined, `\n${wanted.join("\n")}\n`).map((place) => {
    const first = joined.slice(0, place).split("\n").length - 1;
    const [from = 0, to = 0] = [first, first + wanted.length - 1].map((index) => filled[index]?.number);
    return [...lines.slice(0, from), ...replace, ...lines.slice(to + 1)].join("\n");
  });
  if (whole.length > 0) return whole;
  const part = search.join("\n").trim();
  return placesOf(content, part).map(
    (at) => content.slice(0, at) + replace.join("\n").trim() + content.slice(at + part.length),
  );
}

function placesOf(text: string, part: string): number[] {
  const first = text.indexOf(part);
  return first < 0 ? [] : [first, text.indexOf(part, first + 1)].filter((at) => at >= 0);
}
