import { badInput } from "../error.ts";

/** The whole number that was typed after a flag. */
export function count(flag: string, typed: string, max: number): number {
  const number = /^\d+$/.test(typed.trim()) ? Number(typed) : 0;
  if (number >= 1 && number <= max) return number;
  throw badInput(`${flag} cannot be "${typed.slice(0, 100)}".`, `Give a whole number from 1 to ${max}.`);
}
