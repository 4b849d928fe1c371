import fc from "fast-check";
import { expect, test } from "vitest";
import {
  coverageFaults,
  formatFields,
  linesIn,
  parseCoverage,
  parseRecord,
  percentOf,
} from "../../src/shared/check/coverage.ts";
import { asRanges } from "../../src/shared/text/ranges.ts";
import { unreachedIn } from "../../src/workbench/judge/coverage/measure.ts";
import { foldUnmeasured, readVerilatorMessages } from "../../src/workbench/judge/simulators/verilator/messages.ts";

const points = (...records) =>
  parseCoverage(records.map(([fields, count]) => formatFields({ f: "a.sv", t: "line", ...fields }) + count).join("\n"));

test("a record reads as it was written, and no text makes the reader throw", () => {
  const value = fc.stringMatching(/^[ -~設計]*$/);
  const fields = fc.dictionary(fc.stringMatching(/^[a-zS]{1,4}$/), value, { minKeys: 1 });
  const property = fc.property(fields, fc.nat(), fc.string({ unit: "binary" }), (fields, count, junk) => {
    expect(parseRecord(formatFields(fields) + count)).toEqual({ fields: { ...fields }, count });
    expect(parseCoverage(`C '\x01${junk}' 1\n${junk}`)).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
});

test("lines survive as ranges", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(20)), (lines) => {
      expect(linesIn(asRanges(lines).join())).toEqual(lines);
    }),
    { seed: 1 },
  );
});

test("a share is never rounded up, and nothing to cover is not all", () => {
  expect(percentOf({ covered: 9999, total: 10_000 })).toBe("99.9%");
  const some = points(...Array.from({ length: 100 }, (_, at) => [{ l: `${at}`, o: "block" }, Number(at < 57)]));
  expect(coverageFaults(some, { line: 0.57 })).toEqual([]);
  expect(coverageFaults(some, { line: 0.571 })[0].code).toBe("low-coverage");
  expect(coverageFaults(some, { toggle: 0.1 }).map(({ code }) => code)).toEqual(["no-coverage"]);
});

test("a condition is reached though its arm is not, and so is a line with no point", () => {
  const isUnreached = unreachedIn(
    points(
      [{ l: "1", o: "elsif", S: "1-2" }, 0],
      [{ l: "3", o: "if", S: "3-4", t: "branch" }, 0],
      [{ l: "3", o: "else", S: "6", t: "branch" }, 5],
      [{ l: "8", o: "y:0->1", t: "toggle" }, 0],
    ),
  );
  expect([1, 2, 3, 4, 5, 6, 7, 8].filter((line) => isUnreached({ file: "a.sv", line }))).toEqual([2, 4]);
});

test("what Verilator ignores in a file is one warning", () => {
  const said = [
    [9, "'intersect' in coverage select expression"],
    [8, "explicit coverage cross bins"],
    [12, "'intersect' in coverage select expression"],
  ];
  const text = said.map(([line, what]) => `%Warning-COVERIGN: tb.sv:${line}:3: Unsupported: ${what}\n`).join("");
  const found = foldUnmeasured(
    readVerilatorMessages(text, (place) => ({ file: "tb.sv", line: Number(place.split(":")[1]) })),
  );
  expect(found.map(({ code, message }) => [code, message])).toEqual([
    ["not-measured", expect.stringMatching(/on lines 8-9, 12: 'intersect', explicit coverage cross bins$/)],
  ]);
});
