import * as z from "zod";
import { printable } from "../text/printable.ts";

export const MAX_HITS = 50;

export interface LookupRequest {
  /** With none, the index is only brought up to date, embeddings too. */
  words: string;
  limit: number;
  /** Files or folders to search, in place of all that the lab has. */
  within: string[];
}

export const lookupResultSchema = z.object({
  hits: z.array(
    z.object({
      file: z.string(),
      /** A PDF has pages, counted from its first, and the rest have lines. */
      page: z.number().int().optional(),
      line: z.number().int().optional(),
      heading: z.string().optional(),
      text: z.string(),
    }),
  ),
  /** The documents that were not searched, or not whole. */
  unread: z.array(z.object({ file: z.string(), why: z.string() })),
  searched: z.object({ files: z.number(), passages: z.number(), embeddings: z.string().optional() }),
});
export type LookupResult = z.output<typeof lookupResultSchema>;

const MAX_NAMED = 10;

export function formatLookup({ hits, unread, searched }: LookupResult, isIndexing = false): string {
  const named = unread.slice(0, isIndexing ? undefined : MAX_NAMED);
  const vectors = searched.embeddings ? `, with embeddings from ${searched.embeddings}` : "";
  const scope = `${searched.passages} passages of ${searched.files} files${vectors}`;
  const lines = [
    ...hits.flatMap(({ file, page, line, heading, text }) => [
      `${file}${page ? `, page ${page}` : `:${line}`}${heading ? `  (${heading})` : ""}`,
      ...text.split("\n").map((each) => `    ${each}`),
      "",
    ]),
    ...named.map(({ file, why }) => `${file}: ${why}`),
    ...(unread.length > named.length
      ? [`and ${unread.length - named.length} more; \`airlab lookup --index\` names all`]
      : []),
    ...(isIndexing ? [`The index has ${scope}.`] : hits.length === 0 ? [`Nothing was found in ${scope}.`] : []),
  ];
  return lines.map(printable).join("\n").trimEnd();
}
