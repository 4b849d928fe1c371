import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { initLab } from "../../src/host/provision/lab-file/init.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { labSchema } from "../../src/host/provision/lab-file/lab-schema.ts";
import { parseDuration } from "../../src/host/text/duration.ts";
import { AirlabError } from "../../src/shared/error.ts";
import { parseYaml } from "../../src/shared/text/yaml-file.ts";
import { folderWith } from "../support/folders.ts";

const parse = (text) => parseYaml(text, labSchema, "lab.yaml");
function refusal(text) {
  try {
    parse(text);
  } catch (error) {
    expect(error.exitCode).toBe(2);
    return `${error.message}\n${error.remedy}`;
  }
  throw new Error("It was accepted.");
}

describe("lab.yaml", () => {
  const shipped = readFileSync(asset("lab.yaml"), "utf8");

  test("the shipped file spells out the defaults", () => {
    expect(parse(shipped)).toEqual(parse(""));
    expect(parse("").context).toBe(32768);
  });

  test("a version keeps its last zero, and an empty section means its defaults", () => {
    expect(parse("versions:\n  verilator: 5.050\npackages:\n").versions.verilator).toBe("5.050");
  });

  test.each([
    ["\ncontxt: 4096", /lab.yaml:2: unknown key "contxt"\nDid you mean "context"/],
    ["Context: 4096", /Did you mean "context"/],
    ["versions:\n  icarus: 13\n  verilater: 5", /:3: unknown key "verilater"\nDid you mean "verilator"/],
    ["\n\ncontext: 32k", /:3: context cannot be "32k"\nWrite a whole number/],
    ["context: 100", /from 2048/],
    ["context:4096", /space after the colon/],
    ["context: 4096\ncontext: 8192", /:2: .*unique/],
    ["versions:\n\tverilator: 5", /:2: /],
    ["context:\u00a04096", /no-break space/],
    ["versions:\n\u3000icarus: 13", /:2: this line has a full-width/],
    ["packages:\n  conda: [“yosys”]", /:2: this line has curly quotes/],
    ["context\uff1a4096", /full-width/],
    ["```yaml\ncontext: 4096\n```", /Markdown fence/],
    ["format: 2", /newer airlab/],
    ["packages:\n  debian: make", /:2: packages.debian .*\nWrite a list/],
    ["packages:\n  debian:\n    - make\n    - --force-yes", /:4: /],
    ["packages:\n  conda: [other::yosys]", /other channels/],
    ["packages:\n  npm: ['git+ssh://host.invalid/x']", /URLs/],
    ["permissions:\n  bash: ask", /:2: permissions.bash/],
    ["c\0o\0n\0", /UTF-8/],
  ])("%j is refused with its line and a fix", (text, message) => {
    expect(refusal(text)).toMatch(message);
  });

  test("it reads the same with a BOM and CRLF, in a folder with spaces and Japanese", async () => {
    const folder = folderWith({
      "設計 1/lab.yaml": `\ufeff${shipped.replace("32768", "8192").replaceAll("\n", "\r\n")}`,
    });
    const lab = await openLab(undefined, join(folder, "設計 1"));
    expect(lab.config).toEqual({ ...parse(""), context: 8192 });
    expect(lab.lockFile).toBe(join(folder, "設計 1/lab.lock.json"));
  });

  test("a misnamed, missing or huge file is named, and never replaced by the defaults", async () => {
    await expect(openLab(undefined, folderWith({ "lab.yml": "" }))).rejects.toThrow(/lab.yml/);
    await expect(openLab("other.yaml", folderWith())).rejects.toThrow(/does not exist/);
    await expect(openLab(undefined, folderWith({ "lab.yaml": "#".repeat(300_000) }))).rejects.toThrow(/larger/);
  });

  test("any damage gives a lab or a remedy", () => {
    const pieces = fc.constantFrom(":", "- ", "\n", "  ", "[", "{", "*a", "&a ", "!!", '"', "null", "<<: ", "? ");
    const damaged = fc.tuple(
      fc.nat(shipped.length),
      fc.nat(20),
      fc.array(fc.oneof(pieces, fc.string()), { maxLength: 4 }),
    );
    fc.assert(
      fc.property(damaged, ([at, cut, inserted]) => {
        try {
          expect(parse(shipped.slice(0, at) + inserted.join("") + shipped.slice(at + cut)).format).toBe(1);
        } catch (error) {
          expect(error).toBeInstanceOf(AirlabError);
          expect(error.message).toMatch(/^lab.yaml:\d+: /);
        }
      }),
      { seed: 1, numRuns: 400 },
    );
  });

  test("init overwrites nothing", async () => {
    const folder = folderWith({ "compose.yaml": "mine" });
    await expect(initLab(folder)).rejects.toThrow(/already exists/);
    expect(readFileSync(join(folder, "compose.yaml"), "utf8")).toBe("mine");
    expect(await initLab(join(folder, "new"))).toHaveLength(3);
  });
});

test("durations", () => {
  expect(["90", "90s", "1.5M", "1h 30m", "20ms"].map(parseDuration)).toEqual([90e3, 90e3, 90e3, 5400e3, 20]);
  for (const text of ["", "soon", "-1s", "1d", "5m3", "999h"])
    expect(() => parseDuration(text)).toThrow(/not a duration/);
  fc.assert(
    fc.property(fc.nat(99), fc.nat(99), (h, s) => parseDuration(`${h}h${s}s`) === h * 3600e3 + s * 1e3),
    { seed: 1 },
  );
});
