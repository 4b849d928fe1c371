/** One word, for sh as well as bash. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** The same, for a command that people read: a word that needs no quotes gets none. */
export const shellWord = (text: string): string => (/^[\w./@+-]+$/.test(text) ? text : shellQuote(text));
