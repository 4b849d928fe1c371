import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { asset } from "../../../src/host/assets.ts";
import { isLicenceFile, licencesInCard } from "../../../src/host/provision/models/licence-files.ts";
import { recognise } from "../../../src/host/transfer/bundle/sbom/licence-text.ts";
import { read } from "../../support/folders.ts";

const SEEDED = { seed: 3, numRuns: 60 };
const TEXTS = {
  MIT: read(asset("node_modules/commander/LICENSE")),
  ISC: read(asset("node_modules/yaml/LICENSE")),
  "BSD-3-Clause": read(asset("node_modules/diff/LICENSE")),
  "Apache-2.0": read(asset("LICENSE")),
};
TEXTS["BSD-2-Clause"] = TEXTS["BSD-3-Clause"].replace(/3\. Neither.*?permission\./s, "");
const ids = fc.constantFrom(...Object.keys(TEXTS));

test("a standard licence is known, however its lines are broken", () => {
  const property = fc.property(ids, fc.constantFrom("\r\n", "\n\n", "\n * "), (id, lineEnd) => {
    expect(recognise(TEXTS[id].replaceAll("\n", lineEnd))).toEqual({ ids: [id], isWhole: true });
  });
  fc.assert(property, SEEDED);
});

const MPL = "/usr/share/common-licenses/MPL-2.0";
test.skipIf(!existsSync(MPL))("so is Mozilla's (needs Debian's copy)", () => {
  expect(recognise(readFileSync(MPL, "utf8"))).toEqual({ ids: ["MPL-2.0"], isWhole: true });
});

test("one with a condition put between any two paragraphs does not pass as whole", () => {
  for (const text of Object.values(TEXTS)) {
    const paragraphs = text.split(/\n\s*\n/);
    for (let at = 0; at <= paragraphs.length; at++)
      expect(recognise(paragraphs.toSpliced(at, 0, "Not for sale.").join("\n\n")).isWhole).toBe(false);
  }
});

test("one with a changed word, or only a title, is not named", () => {
  const changed = [
    TEXTS.MIT.replace("sell", "lend"),
    TEXTS["Apache-2.0"].split("END OF")[0].replace("perpetual", "brief"),
  ];
  for (const text of [...changed, "MIT License", ""]) expect(recognise(text)).toEqual({ ids: [], isWhole: false });
});

test("a licence file is known by its name", () => {
  const names = ["a/LICENSE", "Licence.md", "COPYING", "LICENSE-MIT", "UNLICENSE"];
  expect([...names, "license.go", "licensed.txt", "LICENSE/a", "LICENSE.pdf"].filter(isLicenceFile)).toEqual(names);
});

test.each([
  ["---\nlicense: apache-2.0\n---\n# A", ["apache-2.0"]],
  ["\uFEFF---\r\nlicense:\r\n- mit\r\n- gemma\r\n---\r\n", ["mit", "gemma"]],
  ["---\nlicense: other\nlicense_name: qwen-research\n---", ["qwen-research"]],
  ["---\nlicense: other\n---", []],
  ["---\nlicense: unknown\n---", []],
  ["---\nlicense: [mit\n---", []],
  ["---\n- license\n---", []],
  ["# A\n---\nlicense: mit\n---", []],
])("a model card: %j", (card, names) => expect(licencesInCard(card)).toEqual(names));

test("any front matter gives only names that are written in it", () => {
  const piece = fc.constantFrom(
    "license",
    "license_name",
    ":",
    " ",
    "\n",
    "- ",
    "mit",
    "other",
    "[",
    "]",
    "&a",
    "*a",
    "{",
    "7",
  );
  const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    const front = `license: ${pieces.join("")}`;
    return licencesInCard(`---\n${front}\n---`).every((name) =>
      name.split(/\s+/).every((word) => front.includes(word)),
    );
  });
  fc.assert(property, { ...SEEDED, numRuns: 500 });
});
