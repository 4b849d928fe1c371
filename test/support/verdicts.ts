import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { formatDigest, formatResult } from "../../src/shared/check/report.ts";
import { folderWith } from "./folders.ts";
import { codesOf, judgeForAll } from "./judge.ts";
import { ORDINARY_CASES } from "./ordinary-cases.ts";
import { FURTHER_CASES } from "./sim-cases.ts";

const CASES = asset("test/fixtures/cases");

/** These grade assertions on many mutants, and each mutant is a compile. */
const SLOW = ["sva_tautology", "named, immediate and ranged assertions"];

/** Defines a test for each labelled task that is slow, or for each that is not. */
export function testVerdicts({ slow }) {
  const { judgeFolder } = judgeForAll();
  const isChosen = ([name]) => SLOW.includes(name) === slow;

  const table = ["hdl", "ordinary"].flatMap((set) => {
    const rows = readFileSync(join(CASES, set, "expected.tsv"), "utf8")
      .trim()
      .split("\n")
      .slice(1);
    return rows.map((row) => [...row.split("\t").slice(0, 2), set]);
  });
  test.each(table.filter(isChosen))("%s is %s", async (name, verdicts, set) => {
    const judged = judgeFolder(join(CASES, set, name));
    if (verdicts.includes("refused"))
      return expect(judged).rejects.toMatchObject({ exitCode: 2, message: expect.stringContaining("curly quotes") });
    const result = await judged;
    expect(verdicts.split(" or "), formatResult(result)).toContain(result.verdict);
    expect(result.diagnostics.some(({ severity }) => severity === "error")).toBe(result.verdict !== "pass");
    expect(Buffer.byteLength(formatDigest(result))).toBeLessThanOrEqual(2000);
  });

  const further = [...FURTHER_CASES, ...ORDINARY_CASES].filter(isChosen);
  test.each(further.map(([name, verdict, code, files, folder = "."]) => ({ name, verdict, code, files, folder })))(
    "$name: $verdict",
    async ({ verdict, code, files, folder }) => {
      const root = folderWith(files);
      const before = readdirSync(root, { recursive: true });
      const result = await judgeFolder(join(root, folder));
      expect(result.verdict, formatResult(result)).toBe(verdict);
      if (code) expect(codesOf(result)).toContain(code);
      expect(readdirSync(root, { recursive: true })).toEqual(before);
    },
  );
}
