import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { assessSmoke, chooseSmokes, OutputWatcher } from "../../src/host/audit/tools.ts";
import { fetchSupplies } from "../../src/host/provision/fetch-supplies.ts";
import { planBuild } from "../../src/host/provision/images/plan.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { labSchema } from "../../src/host/provision/lab-file/lab-schema.ts";
import { readLock } from "../../src/host/provision/lock/lock-file.ts";
import { stateInStore, storePath } from "../../src/host/provision/packages/store.ts";
import { manifestOf } from "../../src/host/provision/supplies/context.ts";
import { hashSource } from "../../src/host/provision/supplies/local-source.ts";
import { lockSupplies, whySuppliesStale } from "../../src/host/provision/supplies/lock.ts";
import { suppliesOf } from "../../src/host/provision/supplies/supplies.ts";
import { storedHashes } from "../../src/host/transfer/bundle/sources.ts";
import { hashOf } from "../../src/shared/system/hash.ts";
import { shellQuote } from "../../src/shared/text/shell-quote.ts";
import { parseYaml } from "../../src/shared/text/yaml-file.ts";
import { lspSettings } from "../../src/workbench/agent/opencode/language-servers.ts";
import { expectOnly } from "../../src/workbench/workload/exercise-lsp.ts";
import { folderWith } from "../support/folders.ts";
import { testJob } from "../support/home.ts";
import { modelServer } from "../support/model-server.ts";
import { sbomOf } from "../support/sbom.ts";

const parse = (yaml) => parseYaml(yaml, labSchema, "lab.yaml");
const toolFrom = (from, more = "") => `tools:\n  t:\n    from: ${from}\n    smoke: t\n    ${more}\n`;
const FILES = { "source/bin/t": "#!/bin/sh\n", "source/回路 1/a.sv": "module a; endmodule\n" };

async function labWith(yaml, files = FILES) {
  const folder = folderWith({ "lab.yaml": yaml, ...files });
  const [job, lab] = [testJob(folderWith()), await openLab(undefined, folder)];
  const lock = (old) => lockSupplies(job, lab, old);
  return { folder, job, lab, lock, whyStale: (locked) => whySuppliesStale(job.home, lab, locked) };
}

describe("lab.yaml", () => {
  test("gives the judge a library's absolute paths, however they were typed", () => {
    const yaml =
      "libraries:\r\n  uvm:\r\n    from: x\r\n    files: .\\src\\uvm_pkg.sv\r\n    include: [src/, .]\r\n    defines: [A, B=1]\r\n";
    expect(manifestOf(suppliesOf(parse(yaml))[0])).toEqual({
      format: 1,
      name: "uvm",
      files: ["/opt/libraries/uvm/src/uvm_pkg.sv"],
      include: ["/opt/libraries/uvm/src", "/opt/libraries/uvm"],
      defines: ["A", "B=1"],
      dpi: [],
    });
  });

  test("takes one line for sukimasim, a hash in capitals, and a server's command as words", () => {
    expect(suppliesOf(parse("sukimasim: ~/sukimasim"))).toMatchObject([{ id: "sukimasim", from: "~/sukimasim" }]);
    expect(parse(toolFrom("x", `sha256: SHA256:${"AB".repeat(32)}`)).tools.t.sha256).toBe("ab".repeat(32));
    expect(parse("lsp:\n  s: { command: ls --stdio, extensions: [sv, '*.v'] }").lsp.s).toEqual({
      command: ["ls", "--stdio"],
      extensions: [".sv", ".v"],
    });
  });

  test.each([
    [toolFrom("https://tools.invalid/t.tgz"), /tools.t.sha256 is missing/],
    ["sukimasim: https://tools.invalid/t.tgz", /sukimasim.sha256 is missing/],
    [toolFrom("git@tools.invalid:t.git"), /lab.yaml:3: tools.t.from/],
    [toolFrom("x", "commands: [../sh]"), /lab.yaml:5: tools.t.commands/],
    [toolFrom("x", "exclude: [/]"), /tools.t.exclude/],
    [toolFrom("x", "Build: make"), /unknown key "Build"/],
    [toolFrom("x", "env: { A: [1] }"), /tools.t.env/],
    ["tools:\n  t: { from: x }", /tools.t.smoke is missing/],
    ["tools:\n  ../t: { from: x, smoke: t }", /not allowed/],
    ["tools:\n  sukimasim: { from: x, smoke: t }", /tools.sukimasim/],
    ["libraries:\n  l: { from: x }", /libraries.l.files is missing/],
    ["libraries:\n  l: { from: x, files: ['src/*.sv'] }", /libraries.l.files/],
  ])("refuses %j", (yaml, why) => expect(() => parse(yaml)).toThrow(why));

  test("keeps any text a word in the shell", () => {
    const words = fc.sample(fc.string({ unit: fc.constantFrom(..."'\"$`\\\n a;(回") }), { seed: 4, numRuns: 200 });
    const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${words.map(shellQuote).join(" ")}`], {
      encoding: "utf8",
    });
    expect(printed.split("\0").slice(0, -1)).toEqual(words);
  });
});

describe("a local source", () => {
  test("has one hash, whatever its place, times, modes and litter, and no path in the lock", async () => {
    const [a, b] = [
      await labWith(toolFrom("source")),
      await labWith(toolFrom("source"), { ...FILES, "source/.git/HEAD": "" }),
    ];
    for (const { folder } of [a, b]) symlinkSync(join(folder, "source/bin/t"), join(folder, "source/link"));
    utimesSync(join(b.folder, "source/bin/t"), 1, 1);
    chmodSync(join(b.folder, "source/bin/t"), 0o600);
    const locked = await a.lock();
    expect(await b.lock()).toEqual(locked);
    expect(JSON.stringify(locked)).not.toMatch(/source|\//);
    const listing = execFileSync("tar", ["tvf", storePath(a.job.home, locked["tool:t"].hash)], { encoding: "utf8" });
    expect(listing).toContain("link -> bin/t");
  });

  test.each([
    ["an edit", (source) => writeFileSync(join(source, "bin/t"), "#!/bin/ls\n")],
    ["a new file", (source) => writeFileSync(join(source, "new"), "")],
    ["a new folder", (source) => mkdirSync(join(source, "new"))],
    ["a removal", (source) => rmSync(join(source, "bin/t"))],
    ["a run bit", (source) => chmodSync(join(source, "bin/t"), 0o755)],
  ])("makes the lock stale after %s", async (_, change) => {
    const { folder, lock, whyStale } = await labWith(toolFrom("source"));
    const locked = await lock();
    expect(await whyStale(locked)).toBeUndefined();
    change(join(folder, "source"));
    expect(await whyStale(locked)).toMatch(/the tool t, has changed/);
  });

  test("may change in what is excluded", async () => {
    const { folder, lock, whyStale } = await labWith(toolFrom("source", "exclude: [回路 1/]"));
    const locked = await lock();
    appendFileSync(join(folder, "source/回路 1/a.sv"), "\n");
    expect(await whyStale(locked)).toBeUndefined();
  });

  test("is not read again until it changes, even if its size and time are put back", async () => {
    const { folder, job } = await labWith("");
    const [source, file] = [join(folder, "source"), join(folder, "source/bin/t")];
    utimesSync(file, 1, 1);
    await sleep(2100);
    const hash = await hashSource(job.home, source, []);
    const memo = join(job.home.root, "sources", readdirSync(join(job.home.root, "sources"))[0]);
    writeFileSync(memo, readFileSync(memo, "utf8").replace(hash, "remembered"));
    expect(await hashSource(job.home, source, [])).toBe("remembered");
    writeFileSync(file, "#!/bin/ls\n");
    utimesSync(file, 1, 1);
    expect([hash, "remembered"]).not.toContain(await hashSource(job.home, source, []));
  });

  test("stays locked and fresh where it does not exist, but cannot be locked or fetched there", async () => {
    const { folder, job, lab, lock, whyStale } = await labWith(toolFrom("source"));
    const locked = await lock();
    rmSync(job.home.store, { recursive: true });
    await fetchSupplies(job, lab, locked);
    expect(await stateInStore(job.home, locked["tool:t"].hash)).toBe("present");
    rmSync(join(folder, "source"), { recursive: true });
    expect([await whyStale(locked), await lock(locked)]).toEqual([undefined, locked]);
    await expect(lock()).rejects.toThrow(/source, the source of the tool t, does not exist/);
    rmSync(job.home.store, { recursive: true });
    await expect(fetchSupplies(job, lab, locked)).rejects.toThrow("The store lacks the tool t");
  });

  test("of an installed lab is not confused with another folder at that path", async () => {
    const source = join(folderWith(FILES), "source");
    const { folder, job, lock } = await labWith(toolFrom(source));
    const locked = await lock();
    const installed = join(job.home.root, "installed/current/lab");
    cpSync(join(folder, "lab.yaml"), join(installed, "lab.yaml"));
    writeFileSync(join(source, "other"), "");
    expect(await whySuppliesStale(job.home, await openLab(undefined, installed), locked)).toBeUndefined();
  });

  test.each([
    [
      "a link to outside",
      toolFrom("source"),
      (source) => symlinkSync("../lab.yaml", join(source, "x")),
      /x is a link to outside/,
    ],
    ["a pipe", toolFrom("source"), (source) => execFileSync("mkfifo", [join(source, "x")]), /x is a socket, pipe/],
    [
      "a name in Shift JIS",
      toolFrom("source"),
      (source) => writeFileSync(Buffer.from(`${source}/\x89\xf1`, "latin1"), ""),
      /not UTF-8/,
    ],
    ["the lab's own folder", toolFrom("."), () => {}, /locking it would change it/],
    ["another hash", toolFrom("source/bin/t", `sha256: ${"a".repeat(64)}`), () => {}, /not the sha256 in lab.yaml/],
    ["a hash for a folder", toolFrom("source", `sha256: ${"a".repeat(64)}`), () => {}, /is a folder/],
  ])("is refused for %s", async (_, yaml, prepare, why) => {
    const { folder, lock } = await labWith(yaml);
    prepare(join(folder, "source"));
    await expect(lock()).rejects.toThrow(why);
  });
});

test("a bundle's sources and its SBOM have each supply", async () => {
  const supplies = await (await labWith(toolFrom("source"))).lock();
  const [lock, { hash }] = [{ sets: {}, supplies }, supplies["tool:t"]];
  expect([...storedHashes(lock)]).toEqual([hash]);
  const { components } = sbomOf({ lock });
  expect(components).toMatchObject([{ name: "t", hashes: [{ content: hash.replace("sha256:", "") }] }]);
});

describe("a URL", () => {
  const hash = hashOf("the archive");
  async function served(reply) {
    const server = await modelServer(reply);
    const { job, lab, lock } = await labWith(toolFrom(`${server.url}/t.tgz?token=secret`, `sha256: ${hash}`));
    const locked = await lock();
    return { server, job, locked, fetch: () => fetchSupplies(job, lab, locked) };
  }

  test("is locked with no request, and fetched once, through a redirect", async () => {
    const { server, job, locked, fetch } = await served((response, { url }) =>
      url === "/moved" ? response.end("the archive") : response.writeHead(302, { location: "/moved" }).end(),
    );
    expect([server.requests, JSON.stringify(locked).includes("http")]).toEqual([[], false]);
    await fetch();
    await fetch();
    expect([server.requests.length, await stateInStore(job.home, hash)]).toEqual([2, "present"]);
  });

  test.each([
    ["other bytes", (response) => response.end("a login page"), /not the sha256 in lab.yaml/],
    ["404", (response) => response.writeHead(404).end(), /answered 404 for the tool t/],
    [
      "a cut connection",
      (response) => response.write("the", () => setTimeout(() => response.destroy(), 500)),
      /cut off/,
    ],
  ])("leaves nothing after %s", async (_, reply, why) => {
    const { job, fetch } = await served(reply);
    await expect(fetch()).rejects.toThrow(why);
    expect([await stateInStore(job.home, hash), readdirSync(job.home.tmp)]).toEqual(["missing", []]);
  });
});

test("a change rebuilds only the stages from its own on, and the default lab has none of them", async () => {
  const base = await readLock(asset("lab.lock.json"));
  const stagesOf = async (yaml) => {
    const { job, lab, lock } = await labWith(yaml);
    const { targets } = await planBuild(job.home, lab, { ...base, supplies: await lock() });
    const all = (stage) => [stage, ...stage.parents.flatMap(all)];
    return new Map(
      Object.values(targets)
        .flatMap(all)
        .map(({ name, key }) => [name, key]),
    );
  };
  const changed = async (from, to) => {
    const [before, after] = [await stagesOf(from), await stagesOf(to)];
    return [...after.keys()].filter((name) => before.get(name) !== after.get(name)).sort();
  };
  const last = ["workbench", "workbench-supplied"];
  const tool = toolFrom("source");
  expect(await changed("", tool)).toEqual(["sukimasim-files", "tool-files", ...last].sort());
  expect(await changed(tool, `${tool}libraries:\n  l: { from: source, include: [bin] }`)).toEqual([
    "library-0-files",
    ...last,
  ]);
  const libraries = (first, more = "") =>
    `libraries:\n  a: { from: source, include: [${first}] }\n  b: { from: source, include: [bin]${more} }`;
  expect(await changed(libraries("bin"), libraries("."))).toEqual(["library-0-files", ...last]);
  // A build may use the libraries before it.
  expect(await changed(libraries("bin", ", build: make"), libraries(".", ", build: make"))).toEqual([
    "library-0-files",
    "library-1-files",
    ...last,
  ]);
  expect(await changed(tool, toolFrom("./source/", "expect: other"))).toEqual([]);
});

describe("the audit", () => {
  const config = parse(`${toolFrom("x")}lsp:\n  s: { command: [s] }`);

  test("picks smoke commands with --only, and lists what it leaves out", () => {
    expect(chooseSmokes(config).smokes.map(({ id }) => id)).toEqual(["tool:t", "lsp:s"]);
    expect(chooseSmokes(config, ["edit", "tool:t"])).toMatchObject({
      smokes: [{ id: "tool:t" }],
      rest: ["edit"],
      left: [expect.stringContaining("server s"), "sukimasim (not installed)"],
    });
    expect(() => chooseSmokes(config, ["tool:u"])).toThrow('no step "tool:u"');
    expect(() => chooseSmokes(config, ["sukimasim"])).toThrow("not installed");
  });

  test("fails a smoke command that fails, lingers, or does not print its text", () => {
    const [good, bad] = [{ ok: true }, { ok: false, detail: "No." }];
    const isOk = (parts, found) => assessSmoke({ expect: "x" }, parts, { end: "", found }).ok;
    expect(isOk([good, good], true)).toBe(true);
    expect([isOk([bad, good], true), isOk([good, bad], true), isOk([good, good], false), isOk([], true)]).not.toContain(
      true,
    );
  });

  test("finds that text wherever the output is cut", () => {
    const output = Buffer.from(`${"a".repeat(500)}合格 42${"b".repeat(500)}`);
    const holds = (size) => {
      const watcher = new OutputWatcher("合格 42");
      for (let at = 0; at < output.length; at += size) watcher.add(output.subarray(at, at + size));
      return watcher.found;
    };
    fc.assert(fc.property(fc.integer({ min: 1, max: 600 }), holds), { seed: 4 });
  });
});

test("a declared language server is on, and the built-in ones are off", async () => {
  const { lsp } = parse("lsp:\n  clangd: { command: [clangd], extensions: [.cc] }");
  const settings = await lspSettings(asset("policy"), lsp, false);
  expect(settings).toMatchObject({ clangd: { command: ["clangd"] }, typescript: { disabled: true } });
  expect(settings.clangd.disabled).toBeUndefined();
});

test("the audit notices a server that OpenCode has on and lab.yaml does not declare", () => {
  const log = (ids) => `message="enabled LSP servers" serverIds=${ids}\n`;
  expect(() => expectOnly(["s"], log("s"))).not.toThrow();
  expect(() => expectOnly(["s"], log('"newer, s"'))).toThrow("newer");
  expect(() => expectOnly(["s"], "")).toThrow("does not list");
});
