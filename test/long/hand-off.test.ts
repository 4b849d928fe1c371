import { beforeAll, expect, test } from "vitest";
import { asset } from "../../src/host/assets.ts";
import { folderWith, read } from "../support/folders.ts";
import { handOff, plainSimulators } from "../support/hand-off.ts";
import { counter } from "../support/sim-cases.ts";

let bin = "";
beforeAll(async () => {
  bin = await plainSimulators();
}, 1_200_000);

const rowsOf = (set) =>
  read(asset("test/fixtures/cases", set, "expected.tsv"))
    .trim()
    .split("\n")
    .slice(1)
    .map((row) => [`${set}/${row.split("\t")[0]}`, row.split("\t")[1]]);

test.each([...rowsOf("hdl"), ["projects/dpi_model", "pass"]])(
  "through plain Verilator and Icarus on this machine, %s is %s",
  async (name, verdict) => {
    const { emitted, run, judge } = await handOff(asset("test/fixtures/cases", name), [bin]);
    const ready = emitted.json.simulators.filter((each) => each.verdict === "not-run").map((each) => each.name);
    const open = ready.filter((each) => each === "verilator" || each === "icarus");
    const cache = { OBJCACHE: "ccache", CCACHE_DIR: `${bin}/../ccache`, CCACHE_BASEDIR: "/", TMPDIR: folderWith() };
    for (const each of open) await run(each, cache);
    const refused = () => handOff(asset("test/fixtures/cases", name), [], ["--simulator", "verilator"]);
    const got = (open.length > 0 ? await judge() : (await refused()).emitted).json.verdict;
    expect(verdict.split(" or ")).toContain(got);
  },
);

test("C that calls back into the testbench is linked", async () => {
  const tb = `import "DPI-C" context function int twice(); export "DPI-C" function once; function int once(); return 21; endfunction`;
  const files = counter({
    tb,
    check: "if (twice() != 42) $error;",
    files: { "model.c": "int once(void);\nint twice(void) { return 2 * once(); }\n" },
  });
  files["task.yaml"] = files["task.yaml"].replace("[tb.sv]", "[tb.sv, model.c]");
  const { run, judge } = await handOff(folderWith(files), [bin], ["--simulator", "verilator"]);
  await run("verilator");
  expect((await judge()).json).toMatchObject({ verdict: "pass" });
});
