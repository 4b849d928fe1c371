import fc from "fast-check";
import { expect, test } from "vitest";
import { editsIn } from "../../src/shared/solve/text/reply-edits.ts";
import { fenced, fencesIn } from "../../src/shared/text/fences.ts";

const A = "// Licence\nmodule a;\n  assign x = 1;\n  assign y = 1;\nendmodule\n";
const B = "module b;\nendmodule\n\nmodule helper;\nendmodule\n";
const FILES = { "rtl/a.sv": A, "設計 b.sv": B, "tb.sv": "module tb;\n  initial $finish;\nendmodule\n" };
const FIXED = A.replace("x = 1", "x = 2");
const snapshot = {
  task: { edit: ["rtl/a.sv", "設計 b.sv"] },
  files: new Map(Object.entries(FILES).map(([path, text]) => [path, Buffer.from(text)])),
};
const take = (reply) => {
  const { files, refusals } = editsIn(reply, snapshot);
  return { files: Object.fromEntries(files), refusals };
};
const block = (search, replace) => `<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE`;

test.each([
  ["a whole file", `Here:\n${fenced(FIXED, "systemverilog")}\nDone.`],
  ["with CRLF", fenced(FIXED, "Verilog").replaceAll("\n", "\r\n")],
  ["with no fence", `Here it is.\n\n${FIXED}\nThat is all.`],
  ["with a fence that is not closed", `\`\`\`sv\n${FIXED}`],
  ["with a fence that is not opened", `systemverilog\n${FIXED}\`\`\`\nThat is all.`],
  ["without the licence", fenced(FIXED.replace("// Licence\n", ""))],
  ["after the file as it was", `Was:\n${fenced(A)}\nNow:\n${fenced(FIXED)}`],
  ["before the file as it was", `Now:\n${fenced(FIXED)}\nWas:\n${fenced(A)}`],
  ["with a testbench of the model's own", fenced(`${FIXED}\nmodule my_tb;\n  initial $finish;\nendmodule`)],
  ["a block", `a.sv\n${block("assign x = 1;", "  assign x = 2;")}`],
  ["a block in a fence, with no name", fenced(block("  assign x = 1;", "  assign x = 2;"), "verilog")],
  ["a part of a line", block("x = 1", "x = 2")],
  ["a diff", fenced("--- a/rtl/a.sv\n+++ b/rtl/a.sv\n@@ -9,1 +9,1 @@\n-  assign x = 1;\n+  assign x = 2;", "diff")],
])("%s is the fix", (_, reply) => {
  expect(take(reply)).toEqual({ files: { "rtl/a.sv": FIXED }, refusals: [] });
});

test("one module of a file leaves the others", () => {
  const { files } = take(fenced("module b;\n  wire w;\nendmodule"));
  expect(files).toEqual({ "設計 b.sv": B.replace("module b;", "module b;\n  wire w;") });
});

test.each([
  [fenced("module tb;\nendmodule"), /tb.sv is protected/],
  [`tb.sv\n${block("initial $finish;", "")}`, /tb.sv is protected/],
  [fenced("module a;\n  // ... rest unchanged\nendmodule"), /stands in for code/],
  ["```\nmodule a;\n  assign x =", /broke off/],
  [block("assign z = 1;", ""), /not in the file/],
  [block("= 1;", "= 2;"), /occur twice/],
  [fenced("module other(input x);\nendmodule"), /file's name/],
])("is refused, with the reason: %s", (reply, reason) => {
  expect(take(reply)).toEqual({ files: {}, refusals: [expect.stringMatching(reason)] });
});

test.each([fenced("assign x = 2;", "verilog"), fenced(FIXED, "bash"), "All tests pass."])(
  "changes nothing: %s",
  (reply) => {
    expect(take(reply).files).toEqual({});
  },
);

const BITS = [
  "```",
  "~~~",
  "\n",
  "tb.sv",
  "a.sv",
  "module tb;",
  "module a;",
  "endmodule",
  "<<<<<<< SEARCH",
  "=======",
  ">>>>>>> REPLACE",
  "x",
];
const texts = fc.array(fc.constantFrom(...BITS), { maxLength: 40 }).map((bits) => bits.join("\n"));

test("no reply reaches a protected file", () => {
  const property = fc.property(texts, (reply) => {
    expect(snapshot.task.edit).toEqual(expect.arrayContaining(Object.keys(take(reply).files)));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("nothing in a fenced text can close its fence", () => {
  const property = fc.property(texts, (text) => {
    expect(fencesIn(fenced(text)).map(({ body }) => body.trimEnd())).toEqual([text.trimEnd()]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
