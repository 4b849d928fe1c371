import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { compareBuilds, describeDifference } from "../../src/host/provision/images/compare.ts";
import { tarBlocks } from "../../src/host/system/tar-blocks.ts";
import { hashOf } from "../../src/shared/system/hash.ts";

const file = (path, text, mode = 0o644) => ({
  path,
  type: "File",
  mode,
  size: text.length,
  content: [Buffer.from(text)],
});
const link = (path, linkpath) => ({ path, type: "SymbolicLink", mode: 0o777, linkpath });

/** Three images with these layers. Only the workbench has the top ones and the settings. */
async function built(top, settings = "") {
  const tars = await Promise.all([[file("base", "base")], ...top].map((entries) => buffer(tarBlocks(entries))));
  const image = (count, more) => {
    const layers = tars.slice(0, count).map((tar) => ({ hash: hashOf(tar) }));
    return { digest: hashOf(JSON.stringify([layers, more])), layers };
  };
  return {
    build: { images: { sentinel: image(1), ollama: image(1), workbench: image(tars.length, settings) } },
    open: (hash) => tars.filter((tar) => hashOf(tar) === hash),
  };
}

test("equal builds have no difference", async () => {
  expect(await compareBuilds(await built([[file("a", "1")]]), await built([[file("a", "1")]]))).toEqual([]);
});

test("each file that differs is named, with how", async () => {
  const before = [
    file("same", "1"),
    file("content", "1"),
    file("mode", "1"),
    file("removed", "1"),
    file("type", "1"),
    link("link", "a"),
  ];
  const after = [
    file("same", "1"),
    file("content", "2"),
    file("mode", "1", 0o755),
    file("added", "1"),
    link("type", "a"),
    link("link", "b"),
  ];
  const files = ["added", "content", "link", "mode", "removed", "type"].map((change) => ({
    path: `/${change}`,
    change,
  }));
  expect(await compareBuilds(await built([before]), await built([after]))).toEqual([
    { image: "workbench", layer: 2, files },
  ]);
});

test.each([
  ["other settings", () => built([[file("a", "1"), file("b", "1")]], "ENV"), "workbench: its settings differ"],
  ["another order", () => built([[file("b", "1"), file("a", "1")]]), "packed in another way"],
  ["a layer less", () => built([]), "added   /a"],
  ["a layer that is gone", async () => ({ ...(await built([[]])), open: () => undefined }), "is not here"],
])("a build with %s is a difference too", async (_, before, text) => {
  const differences = await compareBuilds(await before(), await built([[file("a", "1"), file("b", "1")]]));
  expect(differences.flatMap(describeDifference).join("\n")).toContain(text);
});
