import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { listFiles } from "../../src/shared/system/files.ts";

/** Where the code in each folder runs. docs/architecture.md has the same table. */
const RUNTIMES = {
  host: ["src/host", "scripts"],
  sentinel: ["src/sentinel", "images/sentinel"],
  ollama: ["src/ollama", "images/ollama"],
  workbench: ["src/workbench", "images/workbench", "plugins"],
  shared: ["src/shared"],
};
const runtimeOf = (file) =>
  Object.keys(RUNTIMES).find((name) => RUNTIMES[name].some((folder) => file.startsWith(`${folder}/`)));

/** Each file's text, by its path. */
const SOURCES = {};
for (const top of ["src", "scripts", "images", "plugins"]) {
  for (const name of (await listFiles(top)).filter((file) => file.endsWith(".ts"))) {
    SOURCES[join(top, name)] = readFileSync(join(top, name), "utf8");
  }
}

/** Imports of types count too: they are how one side comes to lean on the other's insides. */
const importsOf = (file, text) =>
  [...text.matchAll(/\b(?:from|import|require)\s*\(?\s*["'`](\.[^"'`]*\.[cm]?[jt]s)["'`]/g)].map(([, path]) =>
    join(dirname(file), path),
  );

function crossings(sources) {
  return Object.entries(sources).flatMap(([file, text]) =>
    importsOf(file, text)
      .filter((target) => ![runtimeOf(file), "shared"].includes(runtimeOf(target) ?? "nowhere"))
      .map((target) => `${file} -> ${target}`),
  );
}

function needlesslyShared(sources) {
  const reached = ["host", "sentinel", "ollama", "workbench"].map((runtime) => {
    const files = new Set(Object.keys(sources).filter((file) => runtimeOf(file) === runtime));
    for (const file of files) for (const target of importsOf(file, sources[file] ?? "")) files.add(target);
    return files;
  });
  return Object.keys(sources).filter(
    (file) => runtimeOf(file) === "shared" && reached.filter((files) => files.has(file)).length < 2,
  );
}

function repeatedTypes(sources) {
  const names = Object.values(sources).flatMap((text) => text.match(/(?<=^export (interface|type|class) )\w+/gm) ?? []);
  return names.filter((name, at) => names.indexOf(name) !== at);
}

test("the path of every source says where it runs", () => {
  expect(readdirSync("src").sort()).toEqual(Object.keys(RUNTIMES).sort());
  expect(Object.keys(SOURCES).filter((file) => !runtimeOf(file))).toEqual([]);
});

test("each runtime imports only its own code and shared, and shared imports none of them", () => {
  expect(crossings(SOURCES)).toEqual([]);
});

test.each([
  ["src/host/a.ts", 'import { judge } from "../workbench/judge/judge.ts";'],
  ["src/host/a.ts", 'import type { Unit } from "../workbench/judge/source/unit.ts";'],
  ["scripts/a.ts", 'await import("../src/ollama/trial.ts");'],
  ["plugins/a.ts", 'export * from "../src/host/home.ts";'],
  ["images/sentinel/a.ts", 'import "../workbench/canary.ts";'],
  ["src/shared/a.ts", 'import {\n  findHome,\n} from "../host/home.ts";'],
  ["src/shared/a.ts", 'import { airlab } from "../support/cli.ts";'],
])("in %s, a crossing is found: %s", (file, text) => {
  expect(crossings({ [file]: text })).toHaveLength(1);
});

test("shared holds only what more than one runtime needs", () => {
  expect(needlesslyShared(SOURCES)).toEqual([]);
  const hostAlone = { "src/host/a.ts": 'import "../shared/b.ts";', "src/shared/b.ts": "" };
  expect(needlesslyShared(hostAlone)).toEqual(["src/shared/b.ts"]);
});

test("no two exported types have one name", () => {
  expect(repeatedTypes(SOURCES)).toEqual([]);
  expect(repeatedTypes({ a: "export interface Job {}", b: "export type Job = 1;" })).toEqual(["Job"]);
});
