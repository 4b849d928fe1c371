import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { airlab } from "../support/cli.ts";
import { handOff, plainSimulators } from "../support/hand-off.ts";

const UVM = process.env.AIRLAB_TEST_UVM;

describe.skipIf(!UVM)("Accellera's UVM (needs AIRLAB_TEST_UVM: no registry has it)", () => {
  let cwd = "";
  const run = (...args) => airlab(args, { cwd });
  const check = async (...plusargs) => {
    const task = readFileSync(join(cwd, "t/task.yaml"), "utf8");
    writeFileSync(
      join(cwd, "t/run.yaml"),
      `${task}plusargs: ${JSON.stringify(["+UVM_TESTNAME=backdoor_test", ...plusargs])}`,
    );
    return run("check", "t/run.yaml", "--json");
  };

  beforeAll(async () => {
    cwd = mkdtempSync(join(tmpdir(), "airlab-uvm-"));
    cpSync(asset("test/fixtures/uvm-project"), join(cwd, "t"), { recursive: true });
    writeFileSync(join(cwd, "lab.yaml"), `libraries: { uvm: ${JSON.stringify(UVM)} }`);
    for (const step of ["lock", "build"]) expect(await run(step)).toMatchObject({ exitCode: 0 });
  });
  afterAll(() => rmSync(cwd, { recursive: true }));

  test("its smoke command compiles its C", async () => {
    const { exercised } = (await run("audit", "--json", "--only", "library:uvm")).json;
    expect(exercised[0]).toMatchObject({ id: "library:uvm", ok: true });
  });

  test("a register model's backdoor works", { timeout: 1_800_000 }, async () => {
    const { json } = await check();
    expect([json.verdict, json.diagnostics.filter(({ code }) => code === "unread-report")]).toEqual(["pass", []]);
  });

  test("and it works through plain Verilator on this machine", { timeout: 1_800_000 }, async () => {
    const lab = ["--lab", join(cwd, "lab.yaml")];
    const trip = await handOff(
      join(cwd, "t/run.yaml"),
      [await plainSimulators()],
      [...lab, "--simulator", "verilator"],
    );
    await trip.run("verilator", { MAKEFLAGS: "OPT_FAST=-O0" });
    expect((await trip.judge(lab)).json).toMatchObject({ verdict: "pass" });
  });

  test.each([
    ["+misspell", "fail", /is not a signal/],
    ["+UVM_TIMEOUT=25,NO", "fail", /PH_TIMEOUT/],
    ["+UVM_VERBOSITY=UVM_HIGH", "pass", /only at UVM_HIGH/],
    ["+uvm_set_config_int=*,delay,100", "pass", /"time": "140"/],
  ])("%s gives %s, with no new compile", async (plusarg, verdict, text) => {
    const { json, stdout, stderr } = await check(plusarg);
    expect([json.verdict, stdout, stderr]).toEqual([
      verdict,
      expect.stringMatching(text),
      expect.not.stringContaining("C++"),
    ]);
  });

  test("a broken design fails", { timeout: 1_800_000 }, async () => {
    const design = join(cwd, "t/regs.sv");
    writeFileSync(design, readFileSync(design, "utf8").replace("control + ", "control - "));
    expect((await check()).json.diagnostics[0]).toMatchObject({ code: "uvm-error", file: "tb.sv" });
  });
});
