import { describe, expect, test } from "vitest";
import { judgeForAll } from "../support/judge.ts";
import { SUITE, suiteTask } from "../support/suite.ts";

const { judge } = judgeForAll();

describe.each(SUITE)("%s", (name) => {
  const { files, file, reference, wrong } = suiteTask(name);
  async function expectVerdict(text, verdicts) {
    const result = await judge({ ...files, [file]: text });
    expect(verdicts, JSON.stringify(result.diagnostics)).toContain(result.verdict);
  }

  test("as shipped, it does not pass", () => expectVerdict(files[file], ["fail", "compile-error", "vacuous", "weak"]));
  test("the reference passes", () => expectVerdict(reference, ["pass"]));
  test("a wrong answer compiles, and does not pass", () => expectVerdict(wrong, ["fail", "weak"]));
});
