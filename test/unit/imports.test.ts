import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { listFiles } from "../../src/system/files.ts";

/** The folders and files of src/, lowest first, as docs/architecture.md lists them. */
const ORDER = /```text order\n(.*?)```/s
  .exec(readFileSync("docs/architecture.md", "utf8"))[1]
  .match(/[\w.]+(?![\w.:])/g);
const top = (path) => path.split("/")[0];

function upwardImports(file, text) {
  return [...text.matchAll(/(?:from |import\()"(\.[^"]+)"/g)]
    .map(([, path]) => join(dirname(file), path))
    .filter((target) => ORDER.indexOf(top(target)) > ORDER.indexOf(top(file)));
}

test("each part of src/ imports only from the parts below it", async () => {
  const files = await listFiles("src");
  expect(new Set(files.map(top))).toEqual(new Set(ORDER));
  expect(files.flatMap((file) => upwardImports(file, readFileSync(join("src", file), "utf8")))).toEqual([]);
});

test("an import from a part above is found", () => {
  expect(upwardImports("text/bytes.ts", 'import { audit } from "../audit/audit.ts";')).toEqual(["audit/audit.ts"]);
});
