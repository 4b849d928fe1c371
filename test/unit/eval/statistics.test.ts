import fc from "fast-check";
import { expect, test } from "vitest";
import { passAtK, shareOver } from "../../../src/host/work/eval/statistics.ts";

const scores = (ones, all) => Array.from({ length: all }, (_, at) => (at < ones ? 1 : 0));

test.each([
  [10, 3, 1, 0.3],
  [10, 3, 5, 11 / 12],
  [5, 0, 5, 0],
  [5, 1, 5, 1],
  [4, 1, 2, 0.5],
  [1000, 1, 500, 0.5],
])("of %i samples with %i passes, pass@%i is %f", (samples, passed, k, expected) => {
  expect(passAtK(samples, passed, k)).toBeCloseTo(expected, 10);
});

test("pass@k is the share of all choices of k samples that hold a pass", () => {
  const ones = (bits) => bits.toString(2).replaceAll("0", "").length;
  const property = fc.property(fc.integer({ min: 1, max: 8 }), fc.nat(), fc.nat(), (samples, one, other) => {
    const [passed, k] = [one % (samples + 1), 1 + (other % samples)];
    const choices = [...Array(2 ** samples).keys()].filter((bits) => ones(bits) === k);
    const lucky = choices.filter((bits) => bits % 2 ** passed > 0);
    expect(passAtK(samples, passed, k)).toBeCloseTo(lucky.length / choices.length, 10);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  [0, 10, 0, 0.2775],
  [5, 10, 0.2366, 0.7634],
  [10, 10, 0.7225, 1],
  [81, 263, 0.2553, 0.3662],
])("%i of %i tasks has the Wilson interval %f to %f", (solved, tasks, low, high) => {
  const expected = { value: solved / tasks, low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) };
  expect(shareOver(scores(solved, tasks))).toEqual(expected);
});

test("more samples of the same tasks do not narrow the interval, and no task gives no share", () => {
  expect(shareOver(Array(10).fill(0.5))).toEqual(shareOver(scores(5, 10)));
  expect(shareOver([])).toBeNull();
});
