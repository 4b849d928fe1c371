import { basename } from "node:path";
import { hashOf, shortHash } from "../../../shared/system/hash.ts";

/** One thing that a lab's files ask for. */
export interface Grant {
  /** The same for the same thing, in any lab. */
  key: string;
  /** In plain words. For a limit: what follows when it goes. */
  text: string;
  /** What asks for it. It needs approval if a lab could have written that. */
  file: string;
  /** It holds the lab back, so it is its removal that widens. */
  isLimit?: boolean;
}

export const keyOf = (...parts: unknown[]): string => hashOf(JSON.stringify(parts)).slice(0, 39);

export const quoted = (value: unknown): string => JSON.stringify(value);

export const hashText = (hash: string): string => `hash ${shortHash(hash)}`;

export const describeGrant = ({ file, text }: Grant): string => `${basename(file)}: ${text}`;
