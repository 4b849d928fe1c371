import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { TUTORIAL } from "../support/tutorial.ts";

const PAGES = [
  "README.md",
  "README.ja.md",
  ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];
const anchorsOf = (page) =>
  [...readFileSync(page, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(PAGES)("each link of %s leads somewhere", (page) => {
  const links = [...readFileSync(page, "utf8").matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the manual's index lists every page", () => {
  const index = readFileSync("docs/README.md", "utf8");
  const others = PAGES.filter((page) => !basename(page).startsWith("README"));
  expect(others.filter((page) => !index.includes(`(${basename(page)})`))).toEqual([]);
});

test("each line of the README's picture is one of the tutorial's, which a long test runs", () => {
  const lines = [...readFileSync("docs/at-work.svg", "utf8").matchAll(/>([^<]+)<\/text>/g)].map(([, text]) => text);
  expect(lines.length).toBeGreaterThan(0);
  expect(TUTORIAL.flatMap(({ command, shown }) => [`$ ${command}`, ...shown])).toEqual(expect.arrayContaining(lines));
});
