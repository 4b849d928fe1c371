import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { airlab, sh } from "../support/cli.ts";
import { folderWith, read } from "../support/folders.ts";
import { codesOf, judgeForAll } from "../support/judge.ts";
import { counter, filesOf } from "../support/sim-cases.ts";

describe("the judge in the workbench", () => {
  const { judge, shell } = judgeForAll();

  test("a diagnostic has its place, and the result is the same every time", async () => {
    const files = counter({ dut: "/* 注 */ assign ofv = 1;\nassign ofw = 1;" });
    const result = await judge(files);
    expect(result.diagnostics[0]).toMatchObject({ code: "implicit-net", file: "dut.sv", line: 3, column: 16 });
    expect(await judge(files)).toEqual(result);
  });

  test("a run that takes too much memory fails", async () => {
    const check = "big = new[1 << 30]; $display(big[q]);";
    const result = await judge(
      counter({ tb: "", check: `begin int big[]; ${check} end`, task: "memory: 1\nsimulators: [verilator]" }),
    );
    expect([result.verdict, ...codesOf(result)]).toEqual(expect.arrayContaining(["fail", "crashed"]));
  });

  test("an abort ends the simulation", async () => {
    const stopping = new AbortController();
    const running = () => shell("grep -lx vvp /proc/[0-9]*/comm");
    const result = judge(counter({ check: "forever #1;", task: "simulators: [icarus]" }), { signal: stopping.signal });
    await expect.poll(running, { timeout: 60_000, interval: 500 }).not.toBe("");
    stopping.abort();
    await expect(result).rejects.toThrow();
    expect(await running()).toBe("");
  });

  test("a `finish` that names no $finish is bad input", async () => {
    await expect(judge(counter({ task: "finish: tb.sv:2" }))).rejects.toMatchObject({
      exitCode: 2,
      remedy: "Use one of: tb.sv:11.",
    });
  });

  test.each(["verilator", "icarus"])("%s writes a waveform on request", async (name) => {
    const waves = join(folderWith(), "out.vcd");
    expect(await judge(counter({ bug: true }), { waves, simulators: [name] })).toMatchObject({
      verdict: "fail",
      waves,
    });
    expect(readFileSync(waves, "utf8")).toMatch(/\$var \w+ +4 \S+ q [\s\S]*\nb0?110 /);
  });

  test("the counter example fails as it is, and passes when repaired", async () => {
    const design = filesOf("examples/counter");
    expect((await judge(design)).verdict).toBe("fail");
    expect((await judge({ ...design, "counter.sv": design["counter.sv"].replace("4'd10", "4'd9") })).verdict).toBe(
      "pass",
    );
  });

  describe("a library, with a fixture in place of UVM", () => {
    const env = { AIRLAB_LIBRARIES: "/tmp/libraries" };
    const folder = "/workspace/sim-libraries/fixture-uvm";
    const manifest = {
      format: 1,
      name: "fixture-uvm",
      files: [`${folder}/uvm_pkg.sv`],
      include: [folder],
      defines: ["FIXTURE_FATALS=0"],
      dpi: [`${folder}/fixture_dpi.c`],
    };
    beforeAll(() => shell("mkdir /tmp/libraries && cat > /tmp/libraries/fixture-uvm.json", JSON.stringify(manifest)));
    const SUMMARY = '$display("--- UVM Report Summary ---\\nUVM_ERROR : 0\\nUVM_FATAL : 0");';

    test.each([
      ["pass", undefined, "begin if (fixture_twice(2) != 4) $error; run_test(5); end"],
      ["fail", "uvm-error", 'begin uvm_report_error("bad"); errors = 0; run_test(5); end'],
      ["fail", "uvm-no-time", "run_test(0);"],
      ["fail", "uvm-summary", `begin #5 ${SUMMARY} $finish; end`],
    ])("%s %s", async (verdict, code, body) => {
      const files = {
        "task.yaml": "top: tb\ntestbench: [tb.sv]\nlibraries: [fixture-uvm]\n",
        "tb.sv": `module tb; import uvm_pkg::*; initial ${body} endmodule`,
      };
      const result = await judge(files, { env });
      expect([result.verdict, result.diagnostics.find(({ severity }) => severity === "error")?.code]).toEqual([
        verdict,
        code,
      ]);
    });

    test("an unknown library is bad input", async () => {
      await expect(judge(counter({ task: "libraries: [uvm]" }), { env })).rejects.toThrow(
        /no library "uvm".*fixture-uvm/,
      );
    });
  });

  test("slang tells a legal source from a wrong one, and an older lock's lab does without it", async () => {
    const legal = counter({ tb: "nettype real analog;", task: "simulators: icarus" });
    const wrong = counter({ tb: "wire a, b; tranif1 t(a, b, en); nettype real;", task: "simulators: icarus" });
    const noSlang = { env: { PATH: (await shell("echo $PATH")).replace("/opt/slang/bin:", "") } };
    const hintsOf = ({ verdict, diagnostics }) => [verdict, diagnostics[0].hint];
    expect(hintsOf(await judge(legal))).toEqual(["unsupported", expect.stringContaining("slang finds")]);
    expect(hintsOf(await judge(legal, noSlang))).toEqual(["unsupported", undefined]);
    expect(await judge(wrong)).toMatchObject({ verdict: "compile-error", diagnostics: [{ tool: "slang", line: 13 }] });
  });

  test("the sukimasim adapter, with a fixture in place of sukimasim", async () => {
    const options = { env: { PATH: `/workspace/sim-bin:${await shell("echo $PATH")}` }, simulators: ["sukimasim"] };
    expect((await judge(counter(), options)).verdict).toBe("pass");
    expect(codesOf(await judge(counter({ bug: true }), options))).toContain("sim-error");
    for (const own of ["TEST PASSED", "successful", "Errors: 0", "completed"]) {
      const files = counter({ task: `pass: "${own}"` });
      // With no $finish, nothing but its closing line shows where the testbench's output ends.
      const unfinished = "module tb; initial begin #1; if ($time != 1) $error; end endmodule\n";
      for (const each of [files, { ...files, "tb.sv": unfinished }])
        expect(codesOf(await judge(each, options)), own).toContain("pass-pattern");
    }
    const says = (line) => judge(counter({ tb: `initial $display("${line}");`, task: "excuse: ASSERTION" }), options);
    expect(codesOf(await says("[ASSERTION] tb.a failed at time 5"))).toContain("assertion-failed");
    expect((await says("[ASSERTION] passed: 3, failed: 0")).verdict).toBe("pass");
  });
});

describe("airlab check", () => {
  test("with the lab down, on sources and --top", async () => {
    await airlab(["down"]);
    const cwd = folderWith(counter({ check: '$display("q=%0d", q);' }));
    const flags = ["--top", "tb", "--pass", "q=3", "--finish", "tb.sv:11", "--json"];
    const run = await airlab(["check", "dut.sv", "tb.sv", ...flags], { cwd });
    expect([run.exitCode, run.json.verdict], run.stderr).toEqual([0, "pass"]);
    expect(run.json.basis).toMatchObject({ checks: [{ kind: "pattern" }], ending: { by: "$finish", line: 11 } });
  });

  test("with the lab up on another folder", async () => {
    await airlab(["up", "--workspace", folderWith()]);
    const folder = folderWith(counter({ bug: true }), "検証 ");
    const failed = await airlab(["check", folder]);
    expect(failed.exitCode).toBe(1);
    expect(failed.stdout).toMatch(/^The output on .*^tb\.sv:10:21: error: [^\n]*q=6, want 3/ms);
    expect(failed.stderr).not.toContain("Starting a lab");

    writeFileSync(join(folder, "task.yaml"), "top: tb\ntestbnch: [tb.sv]\n");
    const refused = await airlab(["check", folder]);
    expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining('Did you mean "testbench"?')]);
    await airlab(["down"]);
  });

  test("neither the agent nor a testbench reaches its cache, and a link takes no waveform", async () => {
    const [cwd, outside] = [folderWith(counter({ bug: true })), folderWith({ kept: "mine" })];
    const verdict = async (...args) => (await airlab(["check", "--json", ...args], { cwd })).json.verdict;
    const spoil = "for f in /home/lab/.cache/airlab-sim/objects/*.o; do echo spoilt > $f; done";
    await sh(`node /opt/airlab/judge.mjs; ${spoil}; ln -s ${outside}/kept out.vcd; ln -s ${outside}/kept far.sv`, {
      cwd,
    });
    const spoiler = counter({
      check: `void'($system("${spoil}; cat /home/lab/.cache/airlab-sim/secret; echo spoilt > /tmp/a && cat /tmp/a"));`,
      task: "simulators: [verilator]",
    });
    expect((await airlab(["check", "--json", folderWith(spoiler)])).json.runs[0].output).toMatch(
      /\.o: Permission denied[\s\S]*secret: Permission denied\sspoilt/,
    );
    expect(await verdict("--simulator", "verilator")).toBe("fail");
    expect(await verdict("--simulator", "icarus", "--waves", "out.vcd")).toBe("fail");
    expect([read(outside, "kept"), read(cwd, "out.vcd")]).toEqual(["mine", expect.stringContaining("$var")]);
    expect((await airlab(["check", "far.sv", "tb.sv", "--top", "tb"], { cwd })).stderr).toContain("airlab approve");
  });
});
