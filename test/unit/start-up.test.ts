import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { namedCommand } from "../../scripts/common/named-command.ts";
import { asset } from "../../src/host/assets.ts";
import { airlab } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";

test.each([
  ["check x", "check"],
  ["--json --lab check exec -- true", "exec"],
  ["--workspace=a --lab=b status", "status"],
  ["--help check", "--help"],
  ["--lab", undefined],
])("`airlab %s` names %s", (line, name) => expect(namedCommand(line.split(" "))).toBe(name));

describe("compiled code", () => {
  const programOf = (word) => `// ${word}\n(function () { console.log("${word}"); })`;
  function setUp(cache = "cache/code") {
    const folder = folderWith({ "program.js": programOf("one") }, "airlab 設計 ");
    const contents = `import { runCompiled } from "./src/shared/system/run-compiled.ts";
      runCompiled(new URL("program.js", import.meta.url), ${JSON.stringify(join(folder, cache))});`;
    const outfile = join(folder, "start.mjs");
    buildSync({ stdin: { contents, resolveDir: asset() }, bundle: true, platform: "node", format: "esm", outfile });
    const run = () => execFileSync(process.execPath, [outfile], { encoding: "utf8" }).trim();
    return { folder, run, cache: join(folder, cache) };
  }

  test("is kept once, for its owner alone, and is not used for another program of the same length", () => {
    const { folder, run, cache } = setUp();
    expect(run()).toBe("one");
    const { ino, mode } = statSync(cache);
    expect([run(), statSync(cache).ino, mode & 0o777]).toEqual(["one", ino, 0o600]);
    writeFileSync(join(folder, "program.js"), programOf("two"));
    expect(run()).toBe("two");
  });

  test.each([
    ["was changed", (file) => writeFileSync(file, readFileSync(file, "latin1").replace("one", "owt"), "latin1")],
    ["was cut short", (file) => truncateSync(file, 40)],
    ["is empty", (file) => truncateSync(file)],
    ["others can write", (file) => chmodSync(file, 0o620)],
  ])("that %s is made again", (_, spoil) => {
    const { run, cache } = setUp();
    run();
    const { ino } = statSync(cache);
    spoil(cache);
    expect(run()).toBe("one");
    expect(statSync(cache).ino).not.toBe(ino);
  });

  test("does not bring back a home that is gone", () => {
    const { folder, run } = setUp("home/cache/code");
    expect([run(), existsSync(join(folder, "home"))]).toEqual(["one", false]);
  });

  test("is kept for a quick command, and for no other", async () => {
    const env = { AIRLAB_HOME: folderWith() };
    for (const command of ["check", "check", "bundle"])
      expect((await airlab([command, "--help"], { env })).stdout).toContain(`Usage: airlab ${command}`);
    expect(readdirSync(join(env.AIRLAB_HOME, "compiled"))).toEqual(["check"]);
  });
});
