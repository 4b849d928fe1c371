/** A share from 0 to 1, with its 95% interval. */
export interface Share {
  value: number;
  low: number;
  high: number;
}

const Z = 1.959964;

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** The chance that at least one of `k` samples passes, estimated without bias from `passed` of `samples`. */
export function passAtK(samples: number, passed: number, k: number): number {
  let allFail = 1;
  for (let drawn = 0; drawn < k; drawn++) allFail *= Math.max(0, samples - passed - drawn) / (samples - drawn);
  return 1 - allFail;
}

/**
 * The mean of one score from 0 to 1 for each task, with Wilson's interval. Samples of one task are not independent,
 * so only tasks count as trials. No such score varies more than a 0 or 1 of the same mean, so it errs on the wide side.
 */
export function shareOver(scores: number[]): Share | null {
  const tasks = scores.length;
  if (tasks === 0) return null;
  const value = sum(scores) / tasks;
  const pull = Z ** 2 / tasks;
  const centre = (value + pull / 2) / (1 + pull);
  const reach = Math.sqrt(pull * value * (1 - value) + pull ** 2 / 4) / (1 + pull);
  return { value, low: value === 0 ? 0 : centre - reach, high: value === 1 ? 1 : centre + reach };
}
