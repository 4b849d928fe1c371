import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { listFiles } from "../../src/shared/system/files.ts";
import { airlab } from "../support/cli.ts";
import { folderWith, read } from "../support/folders.ts";
import { handOff } from "../support/hand-off.ts";
import { codesOf } from "../support/judge.ts";
import { counter } from "../support/sim-cases.ts";
import { condaTools } from "../support/tools.ts";

const idle = mkdtempSync(join(tmpdir(), "airlab-idle-"));
let icarus = "";
beforeAll(async () => {
  icarus = await condaTools("iverilog");
  // With a lab up, each check finds the judge ready.
  await airlab(["up", "--workspace", idle]);
}, 600_000);
afterAll(async () => {
  await airlab(["down"]);
  rmSync(idle, { recursive: true });
});

const throughIcarus = async (files, flags = []) => {
  const task = folderWith(files);
  const trip = await handOff(task, [icarus], ["--simulator", "icarus", ...flags]);
  expect(trip.emitted.exitCode, trip.emitted.stdout + trip.emitted.stderr).toBe(0);
  await trip.run("icarus");
  return { ...trip, task };
};

describe("the round trip, with Icarus on this machine", () => {
  test("a task with data, tests, seeds and awkward words passes, from a folder that names nothing of this machine", async () => {
    const check = `begin reg [7:0] m[0:0]; reg [199:0] word; $readmemh("../data/a b.hex", m);
      if (!$value$plusargs("word=%s", word) || word != "it's $(x)" || m[0] !== 8'h5a) $error("inputs"); end`;
    const tests = `env: { NOTE: "a 'b' $c" }\nplusargs: ["+word=it's $(x)", "+seed=$SEED"]\ntests: { 基本: { seeds: 2 }, b: {} }`;
    const inner = Object.entries(counter({ check, task: tests })).map(([name, text]) => [`sim/${name}`, text]);
    const root = folderWith({ ...Object.fromEntries(inner), "data/a b.hex": "\uFEFF5a\r\n" });
    const { folder, emitted, run, judge } = await handOff(join(root, "sim"), [icarus]);
    expect(emitted.json, emitted.stdout + emitted.stderr).toMatchObject({ emitted: folder, stage: "lint", runs: [] });
    expect(readdirSync(join(folder, "plans"))).toEqual(expect.arrayContaining(["dsim.sh", "vcs.sh", "questa.sh"]));
    for (const name of await listFiles(folder)) expect(name + read(folder, name)).not.toContain(root);

    await run("Icarus");
    const out = join(folderWith(), "kept");
    const back = folderWith();
    cpSync(join(folder, "results"), back, { recursive: true });
    const log = join(back, "icarus/run.b.1.log");
    writeFileSync(log, `\uFEFF${read(log).replaceAll("\n", "\r\n")}`);
    const { exitCode, json } = await judge(["--out", out], back);
    expect([exitCode, json.runs?.map(({ test, seed }) => test + seed)]).toEqual([0, ["基本1", "基本2", "b1"]]);
    expect(existsSync(json.runs[0].log)).toBe(true);
  });

  test.each([
    ["fail", "sim-error", counter({ bug: true })],
    ["fail", "pass-pattern", counter({ dut: 'initial $display("OK");', task: "pass: OK" })],
    ["weak", "no-checks", counter({ check: "" })],
    [
      "timeout",
      "timeout",
      {
        ...counter({ check: "forever #1;" }),
        "task.yaml": "top: tb\ndesign: [dut.sv]\ntestbench: [tb.sv]\ntimeout: 1\n",
      },
    ],
    ["compile-error", "unknown-name", counter({ check: "nothing();" })],
  ])("%s: %s", async (verdict, code, files) => {
    const { emitted, run, judge } = await handOff(folderWith(files), [icarus], ["--simulator", "icarus"]);
    if (emitted.exitCode === 0) await run("icarus");
    const { exitCode, json } = emitted.exitCode === 0 ? await judge() : emitted;
    expect([exitCode, json.verdict]).toEqual([1, verdict]);
    expect(codesOf(json)).toContain(code);
  });

  test("what the task asks of injected bugs still holds", async () => {
    const lax = await throughIcarus(counter({ check: "if (q === 4'bx) $error;", task: "mutation: 1" }));
    expect((await lax.judge()).json).toMatchObject({ verdict: "weak", stage: "mutation" });
    const part = await throughIcarus(counter({ task: "mutation: 1\ntests: { a: {}, b: {} }" }), ["--test", "a"]);
    const { json } = await part.judge();
    expect([json.verdict, ...codesOf(json)]).toEqual(["pass", "outside", "not-graded"]);
    expect(json.diagnostics[0].message).toContain("Only this was handed off: the test a.");
  });
});

describe("results that are refused", () => {
  test("those of other sources, of another hand-off or run, and those that are not whole", async () => {
    const { folder, task, judge, script } = await throughIcarus(counter());
    const refusal = async () => {
      const { exitCode, json } = await judge();
      expect(exitCode).toBe(2);
      return json.error.message;
    };
    const log = join(folder, "results/icarus/run.default.1.log");
    const good = read(log);
    const design = read(task, "dut.sv");

    writeFileSync(join(task, "dut.sv"), counter({ bug: true })["dut.sv"]);
    expect(await refusal()).toMatch(/other sources.*dut\.sv/);
    writeFileSync(join(task, "dut.sv"), design);
    for (const [text, why] of [
      [read((await throughIcarus(counter())).folder, "results/icarus/run.default.1.log"), /other sources/],
      [read(folder, "results/icarus/probe.error.log"), /another run/],
      [good.replace(/airlab-exit.*/, ""), /has no end/],
      ["TEST PASSED\n", /not written by run.sh/],
    ]) {
      writeFileSync(log, text);
      expect(await refusal()).toMatch(why);
    }
    truncateSync(log, 2 ** 28 + 1);
    expect(await refusal()).toMatch(/run.default.1.log.*256 MB/);
    rmSync(log);
    expect(await refusal()).toMatch(/run.default.1.log is missing/);
    writeFileSync(log, good);
    expect((await judge()).json.verdict).toBe("pass");

    expect((await airlab(["check", task, "--emit", folder])).stderr).toContain('holds "results"');
    const [build] = readdirSync(join(folder, "sources")).filter((name) => name.startsWith("tb"));
    appendFileSync(join(folder, "sources", build, "airlab_part1.sv"), "// mended\n");
    expect(await script("icarus")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("have changed") });
    expect((await script("vcs")).stderr).toContain("Name one of these simulators: icarus");
  });

  test("bad requests write nothing", async () => {
    const cheat = await handOff(folderWith(counter({ dut: "`ifdef VCS\ninitial $assertoff;\n`endif" })), []);
    expect([cheat.emitted.json.verdict, existsSync(cheat.folder)]).toEqual(["fail", false]);
    const twice = await handOff(folderWith(counter({ head: "module tb; endmodule\n" })), []);
    expect([twice.emitted.json.verdict, codesOf(twice.emitted.json)[0]]).toEqual(["compile-error", "duplicate"]);
    const broken = await handOff(folderWith(counter({ dut: "assign ;" })), []);
    expect([broken.emitted.json.verdict, existsSync(broken.folder)]).toEqual(["compile-error", false]);

    const python = await handOff(
      folderWith({
        "dut.sv": counter()["dut.sv"],
        "test_dut.py": "import cocotb\n",
        "task.yaml": "edit: [dut.sv]\ntop: dut\ntestbench: [test_dut.py]\n",
      }),
      [],
    );
    expect(python.emitted.json.error.message).toContain("cocotb testbench cannot be handed off");
    expect(existsSync(python.folder)).toBe(false);

    const task = folderWith(counter());
    for (const [flags, why] of [
      [["--emit", task], /holds "/],
      [["--emit", ""], /name is empty/],
      [["--results", task], /has no results/],
      [["--simulator", "vcs"], /licence server/],
      [["--simulator", "sukimasim", "--emit", join(task, "x")], /runs in the lab/],
      [["--results", task, "--seed", "1"], /cannot be used with/],
    ])
      expect(await airlab(["check", task, ...flags])).toMatchObject({
        exitCode: 2,
        stderr: expect.stringMatching(why),
      });
  });

  test("those in a workspace, since a lab could forge them", async () => {
    const { folder, task, judge } = await throughIcarus(counter());
    await airlab(["up", "--workspace", task]);
    cpSync(folder, join(task, "back"), { recursive: true });
    expect((await judge([], join(task, "back"))).stderr).toContain("make up the logs");
    expect((await airlab(["check", task, "--emit", join(task, "out")])).stderr).toContain("A lab can write");
  });
});

describe("with a fixture in place of each vendor's simulator", () => {
  const vendors = () => {
    const bin = folderWith();
    for (const name of ["dsim", "vcs", "xrun", "vlib", "vlog", "vsim"])
      symlinkSync(asset("test/fixtures/sim-bin/vendor"), join(bin, name));
    return [bin, icarus];
  };
  const NAMES = ["dsim", "vcs", "xcelium", "questa"];

  test.each([
    ["pass", {}],
    ["fail", { bug: true }],
    ["fail", { task: "pass: All done" }],
  ])("%s: %j", async (verdict, change) => {
    const { run, judge } = await handOff(folderWith(counter(change)), vendors());
    for (const name of NAMES) await run(name);
    const { json } = await judge();
    expect(json.simulators).toEqual(NAMES.map((name) => ({ name, verdict })));
    const placed = json.diagnostics.filter(({ file, line }) => file === "tb.sv" && line === 10);
    expect(placed.length > 0).toBe(Boolean(change.bug));
  });

  test("a simulator whose failures airlab cannot read gives no pass", async () => {
    const files = counter({ bug: true, check: "assert (q === 3);" });
    const { run, judge } = await handOff(folderWith(files), vendors());
    await run("vcs", { SILENT: "1", AIRLAB_RUN_FLAGS: "-assert quiet" });
    const { exitCode, json } = await judge();
    expect([exitCode, ...codesOf(json)]).toEqual([3, "unread-failure", "outside", "waived"]);
  });

  test("a pass that the lab cannot grade is none, until the task waives that", async () => {
    const tb = "wire a, b; tranif1 (a, b, en);";
    for (const [task, verdict] of [
      ["mutation: 0.1", "unsupported"],
      ["mutation: 0", "pass"],
    ]) {
      const { run, judge } = await handOff(
        folderWith(counter({ tb, task: `${task}\nsimulators: [verilator]` })),
        vendors(),
      );
      await run("dsim");
      expect((await judge()).json.verdict).toBe(verdict);
    }
  });

  test("what the lab's simulators cannot run is emitted for the others, with a warning of native code", async () => {
    const tb = 'initial $system("true"); a: assert property (@(posedge clk) en |-> first_match(##[1:2] q) ##1 en);';
    const { json } = (await handOff(folderWith(counter({ tb })), [])).emitted;
    expect(json.simulators.filter(({ verdict }) => verdict === "not-run").map(({ name }) => name)).toEqual(NAMES);
    expect(codesOf(json)).toContain("native-code");
  });
});

describe("in sources that Verilator cannot elaborate", () => {
  const task = (inside) => ({
    "task.yaml": "top: tb\ndesign: [bus.sv, dut.sv]\nedit: [dut.sv]\ntestbench: [tb.sv]\n",
    "bus.sv": "interface bus_if; logic a; modport in(input a); endinterface\ninterface idle_if; endinterface\n",
    "dut.sv": `module dut(bus_if.in bus, idle_if other);
  /* 日本語 */ struct { logic b; } item;
  assign item.b = bus.a;
  ${inside}
endmodule\n`,
    "tb.sv": `struct { logic b; } shared;
interface score_if; int errors; endinterface
module tb;
  bus_if bus(); idle_if idle(); score_if other(); score_if score();
  struct { logic b; } item;
  trireg (small) charge;
  tran (charge, bus.a);
  dut u(bus, idle);
  initial if (score.errors) $error; else $finish;
endmodule\n`,
  });
  test.each([
    ["its own ports and structs", "", "pass"],
    ["a path up to the testbench", "initial score.errors = 0;", "fail"],
    ["the same, behind a name in another scope", "initial begin int score; end initial score.errors = 0;", "fail"],
    ["the same, behind a port that lacks the member", "initial other.errors = 0;", "fail"],
    ["a variable of the testbench's file", "initial shared.b = 0;", "fail"],
  ])("a design with %s", async (_, inside, verdict) => {
    const { json } = (await handOff(folderWith(task(inside)), [], ["--simulator", "vcs"])).emitted;
    expect([json.verdict, codesOf(json).includes("guard-partial")], JSON.stringify(json)).toEqual([verdict, true]);
  });
});
