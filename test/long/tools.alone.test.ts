import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { updateLock } from "../../src/host/provision/lock/update-lock.ts";
import { buildSite } from "../../src/host/provision/provision.ts";
import { airlab } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";
import { testSite } from "../support/site.ts";

const LAB = `
sukimasim:
  from: sukimasim-fixture
  build: mkdir build && cc -o build/sukimasim fixture.c -ldl && cc -shared -fPIC -o build/libuvm_dpi.so dpi.c
tools:
  licensed: { from: licensed.tar.gz, build: make install, smoke: licensed, expect: licensed 1.0 }
  lsp-fixture: { from: lsp-fixture/lsp-fixture, smoke: lsp-fixture < /dev/null }
  greeter:
    from: 挨拶 tool
    env: { GREETING: "it's $(literal) in $PREFIX" }
    smoke: greet
    expect: it's $(literal) in /opt/tools/greeter
  mute: { from: 挨拶 tool, commands: [other/mute], smoke: mute, expect: hello }
libraries:
  adder: { from: adder, files: [src/adder_pkg.sv], include: [src], defines: [ADDER_OFFSET=40], dpi: [src/adder.cc] }
  uvm: ${asset("test/fixtures/sim-libraries/stock-shape/src")}
lsp:
  fixture: { command: [lsp-fixture] }
  absent: { command: [no-such-server], extensions: [.vhd] }
`;

const SCRIPTS = { "bin/greet": '#!/bin/sh\necho "$GREETING"\n', "other/mute": "#!/bin/sh\n" };

describe("a lab with tools of its own", () => {
  const cwd = mkdtempSync(join(tmpdir(), "airlab-tools-"));
  const run = (...args) => airlab(args, { cwd });
  const audit = async (...steps) => (await run("audit", "--json", "--only", ...steps)).json;
  const step = (report, id) => report.exercised.find((each) => each.id === id);
  const seen = {};

  beforeAll(async () => {
    cpSync(asset("test/fixtures/tools"), cwd, { recursive: true });
    for (const [path, text] of Object.entries(SCRIPTS)) {
      execFileSync("install", ["-D", "-m", "644", "/dev/null", join(cwd, "挨拶 tool", path)]);
      writeFileSync(join(cwd, "挨拶 tool", path), text);
    }
    execFileSync("tar", ["czf", "licensed.tar.gz", "licensed"], { cwd });
    writeFileSync(join(cwd, "lab.yaml"), LAB);
    await run("lock");
    seen.build = await run("build");
    if (seen.build.exitCode !== 0) throw new Error(seen.build.stderr);
  });
  afterAll(() => rmSync(cwd, { recursive: true }));

  test("builds nothing but them", () => {
    const stages = [...seen.build.stderr.matchAll(/^Building (\S+)/gm)].map(([, name]) => name);
    expect(["sukimasim-files", "tool-files", "library-0-files", "library-1-files"]).toEqual(
      expect.arrayContaining(stages),
    );
  });

  test("runs each smoke command in the audit, and is silent", async () => {
    const report = await audit(
      "sukimasim",
      "tool:greeter",
      "tool:mute",
      "library:adder",
      "library:uvm",
      "lsp:fixture",
      "lsp:absent",
    );
    expect(report.attempts).toEqual([]);
    expect(step(report, "sukimasim")).toMatchObject({ ok: true, detail: expect.stringContaining("a fixture") });
    expect(step(report, "tool:greeter")).toMatchObject({ ok: true });
    for (const name of ["adder", "uvm"]) expect(step(report, `library:${name}`)).toMatchObject({ ok: true });
    expect(step(report, "lsp:fixture")).toMatchObject({ ok: true, detail: expect.stringContaining("fixture objects") });
    expect(step(report, "tool:mute")).toMatchObject({ ok: false, detail: 'It did not print "hello".' });
    expect(step(report, "lsp:absent")).toMatchObject({ ok: false, detail: expect.stringContaining("no-such-server") });
    expect(report.versions.sukimasim).toMatch(/^sha256:/);
  });

  test("is leaking when a tool phones home, and names the tool", async () => {
    const report = await audit("tool:licensed");
    expect([report.verdict, step(report, "tool:licensed").ok]).toEqual(["leaking", true]);
    expect(report.attempts).toContainEqual(
      expect.objectContaining({
        host: "licence.airlab.invalid",
        port: 27000,
        process: "licensed",
        step: "tool:licensed",
      }),
    );
  });

  test("gives a task its library by name", async () => {
    const task = folderWith({
      "task.yaml":
        "top: tb\ndesign: [dut.sv]\ntestbench: [tb.sv]\nlibraries: [adder]\nsimulators: [verilator]\npass: sum=42\n",
      "dut.sv": "module dut(output int value);\n  assign value = 2;\nendmodule\n",
      "tb.sv": `module tb;
        int value;
        dut dut(.value);
        initial begin #1 $display("sum=%0d", adder_pkg::offset(value)); $finish; end
      endmodule\n`,
    });
    expect((await run("check", task, "--json")).json).toMatchObject({ verdict: "pass" });
  });

  test("after an edit to a library stops only its tasks and rebuilds only it, and is fresh where the folder is not", async () => {
    appendFileSync(join(cwd, "adder/src/adder.svh"), `// ${Date.now()}\n`);
    const named = { stderr: expect.stringContaining("library adder") };
    expect(await run("exec", "--", "true")).toMatchObject({ exitCode: 0, ...named });
    const task = folderWith({ "task.yaml": "top: tb\ntestbench: tb.sv\nlibraries: adder", "tb.sv": "" });
    expect(await run("check", task)).toMatchObject({ exitCode: 2, ...named });
    await run("down");
    await run("approve", "--yes");
    await run("lock");
    await run("approve", "--yes");
    expect((await run("build")).stderr.match(/^Building .*/gm)).toEqual(["Building library-0-files"]);
    rmSync(join(cwd, "adder"), { recursive: true });
    expect((await run("status", "--json")).json).toMatchObject({ lock: "fresh", supplied: { sukimasim: "installed" } });
    expect(readFileSync(join(cwd, "lab.lock.json"), "utf8")).not.toContain(cwd);
  });
});

const tool = (more) => `tools:\n  t: { from: source, smoke: t, ${more} }`;
const NEEDS_LIBRARY =
  "echo 'int f(){}' > f.c; cc -shared -o /tmp/libgone.so f.c; echo 'int main(){f();}' | cc -std=c89 -xc - -o t -L/tmp -lgone";

test.each([
  ["a missing shared library", tool(`build: "${NEEDS_LIBRARY}"`), { a: "" }, /t needs libgone\.so/],
  [
    "a build that has only loopback",
    tool("build: 'echo interfaces: $(ls /sys/class/net).; false'"),
    { a: "" },
    /tool t failed.*interfaces: lo\./s,
  ],
  ["a script with CRLF", tool(""), { "bin/t": "#!/bin/sh\r\n" }, /Windows line ends/],
  ["a command that hides a simulator", tool(""), { "bin/verilator": "#!/bin/sh\n" }, /has a command verilator, and so/],
  [
    "a path in other letter case",
    "libraries:\n  l: { from: source, files: [SRC/a.sv] }",
    { "src/a.sv": "" },
    /no file SRC\/a\.sv/,
  ],
  ["sukimasim's sources, with no cmake", "sukimasim: source", { "CMakeLists.txt": "" }, /needs cmake and ninja/],
  [
    "sukimasim's program, with no DPI library",
    "sukimasim: source",
    { sukimasim: "#!/bin/sh\n" },
    /without libuvm_dpi\.so/,
  ],
])("the build refuses %s", async (_, yaml, files, why) => {
  const sources = Object.entries(files).map(([path, text]) => [`source/${path}`, text]);
  const lab = await openLab(undefined, folderWith({ "lab.yaml": yaml, ...Object.fromEntries(sources) }));
  const { job } = await testSite();
  await updateLock(job, {}, lab);
  await expect(buildSite(job, lab)).rejects.toThrow(why);
});
