import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findWaiting } from "../../src/host/lab/approval/approve.ts";
import { ownPathMounts } from "../../src/host/lab/mounts/own-paths.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { requireFreshLock } from "../../src/host/provision/lock/lock-file.ts";
import { referenceFiles } from "../../src/host/transfer/bundle/references.ts";
import { formatLookup } from "../../src/shared/lookup/wire.ts";
import { htmlLines } from "../../src/workbench/lookup/html-lines.ts";
import { passagesOf } from "../../src/workbench/lookup/passages.ts";
import { pdfText } from "../../src/workbench/lookup/pdf.ts";
import { proseLines, sourceLines } from "../../src/workbench/lookup/plain-lines.ts";
import { refusalOf } from "../../src/workbench/lookup/read.ts";
import { queryTerms, termsOf } from "../../src/workbench/lookup/terms.ts";
import { folderWith, labFolder } from "../support/folders.ts";
import { jobOnNewHome, mount } from "../support/own-home.ts";

const SEEDED = { seed: 19, numRuns: 200 };

describe("terms", () => {
  test.each([
    ["uvm_config_db#(T)::get", ["uvm_config_db", "uvm", "config", "db", "t", "get"]],
    ["AXIWriteBurst axi4", ["axiwriteburst", "axi", "write", "burst", "axi4"]],
    ["ＦＩＦＯのﾘｾｯﾄ", ["fifo", "のリ", "リセ", "セッ", "ット", "ト"]],
    ["同\n期", ["同期", "期"]],
  ])("of %j", (text, terms) => expect(termsOf(text)).toEqual(terms));

  test("a question loses its idle words, unless it has no others", () => {
    expect(queryTerms("What does the $finish do?")).toEqual(['"finish"']);
    expect(queryTerms("for")).toEqual(['"for"']);
    expect(queryTerms("線")).toEqual(['"線"*']);
  });

  test("no text gives an operator, and a text has each term of a question that quotes it", () => {
    fc.assert(
      fc.property(fc.string({ unit: "grapheme" }), (text) => {
        for (const term of queryTerms(text)) expect(term).toMatch(/^"[^"\s]+"\*?$/u);
        expect(termsOf(text)).toEqual(expect.arrayContaining(termsOf(text, true)));
      }),
      SEEDED,
    );
  });
});

describe("passages", () => {
  const line = fc.oneof(
    fc.constantFrom("", "# Head", "====", "// Function: go", "function void go();", "class a;", "1.2 Title"),
    fc.array(fc.stringMatching(/^[a-z]{2,9}$/), { maxLength: 300, size: "max" }).map((words) => words.join(" ")),
  );
  test.each([
    ["prose", proseLines, (lines) => lines.join("\r\n")],
    ["source", sourceLines, (lines) => lines.join("\n")],
    ["HTML", htmlLines, (lines) => lines.map((text) => `<p>${text}`).join("\n")],
  ])("of %s are short, lose no word, and start at the line that they name", (_, reader, whole) => {
    const wordsOf = (text) => text.match(/\w+/g) ?? [];
    fc.assert(
      fc.property(fc.array(line), (lines) => {
        const passages = passagesOf(reader(whole(lines)));
        expect(passages.flatMap(({ text }) => wordsOf(text))).toEqual(lines.flatMap(wordsOf));
        for (const { at, text } of passages) {
          expect(text.length).toBeLessThanOrEqual(1000);
          expect(lines[at - 1]).toContain(text.split("\n")[0]);
        }
      }),
      { ...SEEDED, numRuns: 50 },
    );
  });

  test("a declaration's passage starts at its comment, and the licence has none", () => {
    const source =
      "// Copyright A\n// Licensed so.\n\nclass fifo;\n  int depth_of_the_queue;\n  // Takes one.\n  task pop();\n";
    expect(passagesOf(sourceLines(source)).map(({ at, heading }) => [at, heading])).toEqual([
      [4, "fifo"],
      [6, "fifo pop"],
    ]);
  });

  test("a PDF's running heads are in none, and a cover is no scan", () => {
    const page = (text, hasPicture = false) => ({ text, heading: "", hasPicture });
    const body = [..."abcdef"].map((letter, at) => page(`Standard, page ${at}\nThe clause ${letter} holds.`));
    const { passages, why } = pdfText([page("", true), ...body]);
    expect([passages[0], why]).toEqual([{ at: 2, heading: "", text: "The clause a holds." }, undefined]);
    expect(pdfText([...body, page("Standard, page 9", true)]).why).toMatch(/^Page 7: only a picture/);
  });

  test("a text past the limit is named, and a hit's text cannot steer the terminal", () => {
    expect([refusalOf("a.md", 2 ** 24), refusalOf("a.md", 2 ** 24 + 1)]).toEqual([
      undefined,
      expect.stringContaining("16 MB"),
    ]);
    const hits = [{ file: "a\n.md", line: 1, text: "\x1b]0;title\x07" }];
    const printed = formatLookup({ hits, unread: [], searched: { files: 1, passages: 1 } });
    expect([printed.includes("\x1b"), printed.split("\n").length]).toEqual([false, 2]);
  });
});

describe("references", () => {
  async function labWith(...paths) {
    const folder = labFolder({ "lab.yaml": (text) => `${text}references: ${JSON.stringify(paths)}\n` });
    return { folder, lab: await openLab(join(folder, "lab.yaml")) };
  }

  test("need no new lock, are read-only, never reach the judge, and wait for approval in a workspace", async () => {
    const job = jobOnNewHome();
    const [one, two] = [1, 2].map(() => join(folderWith({ "docs/a.md": "a" }), "docs"));
    const { folder, lab } = await labWith(one, two, "absent");
    await requireFreshLock(lab);
    expect(await ownPathMounts(job, lab, folder, "work")).toMatchObject([
      { source: one, target: "/opt/references/docs", writable: false },
      { source: two, target: "/opt/references/2-docs", writable: false },
    ]);
    expect(await ownPathMounts(job, lab, folder, "check")).toEqual([]);
    await mount(job, folder);
    expect(JSON.stringify(await findWaiting(job, lab, folder))).toContain(`The lab can read ${one}.`);
  });

  test("travel file by file, and not through a link that leads out", async () => {
    jobOnNewHome();
    const shelf = folderWith({ "specs/仕様 1.pdf": "a", "specs/.git/HEAD": "", "specs/Thumbs.db": "", "one.md": "b" });
    const { lab } = await labWith(join(shelf, "specs"), join(shelf, "one.md"));
    expect((await referenceFiles(lab)).map(({ path }) => path)).toEqual([
      "airlab/references/0/specs/仕様 1.pdf",
      "airlab/references/1/one.md",
    ]);
    symlinkSync(join(shelf, "one.md"), join(shelf, "specs/key.md"));
    await expect(referenceFiles(lab)).rejects.toThrow("leads by a link out of");
    await expect(referenceFiles((await labWith("absent")).lab)).rejects.toThrow("missing or empty");
    await expect(referenceFiles((await labWith(folderWith({ "a\\b.md": "" }))).lab)).rejects.toThrow("cannot go into");
  });
});
