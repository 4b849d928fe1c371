import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatResult } from "../../src/shared/check/report.ts";
import { sh } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";
import { judgeForAll } from "../support/judge.ts";
import { counter, filesOf } from "../support/sim-cases.ts";

const { judge, shell } = judgeForAll();

test("the image's run-time objects are used, and the judge works without them", async () => {
  const objects = async (home, env) => {
    expect((await judge(counter(), { env: { XDG_CACHE_HOME: home, ...env } })).verdict).toBe("pass");
    return Number(await shell(`ls ${home}/airlab-sim/objects/*.o | wc -l`));
  };
  // The design, and its program.
  expect(await objects("/tmp/warm", {})).toBe(2);
  expect(await objects("/tmp/cold", { AIRLAB_SIM_CACHE: "/none" })).toBeGreaterThan(2);
});

test.each([
  ["try { throw 1; } catch (int) {}", "pass"],
  ['if (getenv("NO_SUCH_NAME")) throw std::runtime_error("never");', "pass"],
  ['throw std::runtime_error("always");', "fail"],
])("a testbench's own C++ may use exceptions: %s", async (code, verdict) => {
  const result = await judge(counter({ tb: `initial $c(${JSON.stringify(code)});` }), { simulators: ["verilator"] });
  expect(result.verdict, formatResult(result)).toBe(verdict);
});

test("the handshake example is vacuous as it is, and passes when repaired", async () => {
  const handshake = filesOf("examples/handshake");
  expect((await judge(handshake)).verdict).toBe("vacuous");
  const repaired = handshake["stage_sva.sv"].replace(
    "rst && in_valid |=> out_valid);",
    () => `in_valid && in_ready |=> out_valid && out_data == $past(in_data));
        a_hold: assert property (@(posedge clk) disable iff (rst) out_valid && !out_ready |=> out_valid && $stable(out_data));`,
  );
  const result = await judge({ ...handshake, "stage_sva.sv": repaired });
  expect(result.verdict, formatResult(result)).toBe("pass");
});

test("the workbench has its tools, with constraints and FST", async () => {
  const cwd = folderWith({
    "t.sv": `class C; rand bit [7:0] v; constraint k { v > 200; v % 50 == 0; } endclass
        module t; C c = new; initial begin $dumpfile("t.fst"); $dumpvars; void'(c.randomize()); #1 $display("v=%0d", c.v); $finish; end endmodule`,
  });
  const build =
    "verilator --binary -j 2 --trace-fst -Wno-fatal -MAKEFLAGS 'OPT_FAST=-O0 OPT_GLOBAL=-O0 OBJCACHE=ccache' t.sv >/dev/null";
  const result = await sh(`${build} && obj_dir/Vt && git init -q && rg -c dumpvars t.sv`, { cwd });
  expect(result).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("v=250") });
  expect(statSync(join(cwd, "t.fst")).size).toBeGreaterThan(0);
});
