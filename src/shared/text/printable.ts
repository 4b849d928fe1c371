/** Escapes control and direction characters, so that untrusted text cannot drive or reorder a terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

/** Not Node's stripVTControlCharacters, which also takes the words between a colour and a bell. */
export const withoutColours = (text: string): string => text.replace(/\p{Cc}\[[\d;]*m/gu, "");
