import type { Offer } from "./offer.ts";

export interface WrittenCall {
  name: string;
  arguments: Record<string, unknown>;
}

/** The calls that one stretch of a reply spells out. */
export interface Spelled {
  calls: WrittenCall[];
  end: number;
  /** Nothing of it is missing at its end. */
  isClosed: boolean;
  wasMended?: boolean;
}

/** One way in which models write a call. */
export interface CallFamily {
  /** For the record of repairs. */
  name: string;
  /** How a call starts. It has the `g` flag, no repeat without a bound, and at most one group: the tool's name. */
  opening: RegExp;
  read(text: string, opening: RegExpExecArray, offer: Offer): Spelled | undefined;
}

export const endOf = (match: RegExpExecArray): number => match.index + match[0].length;

/** An opening's one group that matched. */
export const nameIn = (match: RegExpExecArray): string => match.slice(1).find(Boolean) ?? "";
