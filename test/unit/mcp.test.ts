import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { simulatorServer } from "../../src/workbench/agent/mcp/server.ts";
import { formatWindow } from "../../src/workbench/agent/mcp/wave-text.ts";
import { readWindow } from "../../src/workbench/judge/waves/window.ts";
import { COUNTER, REPAIRED, resultOf } from "../support/counter-task.ts";
import { folderWith } from "../support/folders.ts";

const HEADER = `$date today $end $timescale 100 ps $end
$scope module tb $end $var wire 1 % _ivl_0 $end $var wire 1 ! clk $end $var reg 4 $ count [3:0] $end $var real 64 b level $end
$scope module dut $end $var wire 1 ! clk $end $var reg 32 # count [31:0] $end $upscope $end
$upscope $end $enddefinitions $end
`;
const VCD = `${HEADER}#0 $dumpvars 0! bx $ r0.5 b b1x # $end
#10 1! b1010 $ $comment 0! $end
#20 0! b10000000000000000 #
#30`;
const windowOf = (text, query) => readWindow(join(folderWith({ "a.vcd": text }), "a.vcd"), query);

async function connect(installed, files = COUNTER) {
  const folder = folderWith(files);
  const judged = [];
  const judge = async (snapshot, options) => {
    judged.push({ ...options, design: snapshot.files.get("counter.sv").toString() });
    if (options.waves) writeFileSync(options.waves, VCD);
    return { ...resultOf("fail", "count is 10"), waves: options.waves };
  };
  const [near, far] = InMemoryTransport.createLinkedPair();
  await simulatorServer({ folder, scratch: folderWith(), installed, judge }).connect(far);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(near);
  return { client, folder, judged, call: (name, input = {}) => client.callTool({ name, arguments: input }) };
}

test("sukimasim is offered only where it is installed", async () => {
  const offered = async (...installed) =>
    (await (await connect(installed)).client.listTools()).tools.map((t) => t.name);
  const usual = ["run_lint", "run_iverilog", "run_verilator", "run_coverage", "run_sva", "read_waves", "lookup"];
  expect(await offered("verilator", "icarus")).toEqual(usual);
  expect(await offered("verilator", "sukimasim")).toContain("run_sukimasim");
});

test("a failing verdict is an answer, and the waveform is that of the last run, made once", async () => {
  const { call, folder, judged } = await connect(["icarus"]);
  expect(await call("run_iverilog")).toMatchObject({ structuredContent: { verdict: "fail" } });
  writeFileSync(join(folder, "counter.sv"), REPAIRED);
  await call("run_lint");
  await call("read_waves");
  expect((await call("read_waves", { time: 10, signals: ["count"] })).content[0].text).toContain("> 10: count=10");
  expect(judged.slice(2)).toMatchObject([{ simulators: ["icarus"], design: COUNTER["counter.sv"] }]);
});

test("a folder with no task needs a top module, and says so", async () => {
  const { "task.yaml": _, ...sources } = COUNTER;
  const { call } = await connect([], sources);
  expect(await call("run_lint")).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("top") }] });
  expect((await call("run_lint", { top: "tb" })).isError).toBeUndefined();
});

test("a window shows each net once, with x, reals and wide values", async () => {
  expect(formatWindow(await windowOf(VCD, { time: "1.5 ns" }))).toBe(
    [
      "Times are in units of 100ps. > marks the values at 15.",
      "  0: clk=0 count=x level=0.5 dut.count='b1x",
      "> 10: clk=1 count=10 level=0.5 dut.count='b1x",
      "  20: clk=0 count=10 level=0.5 dut.count='h10000",
      "The run ended at 30.",
    ].join("\n"),
  );
});

test("a scope means its signals, and a wrong name or time is explained", async () => {
  expect((await windowOf(VCD, { signals: ["dut"] })).names).toEqual(["dut.clk", "dut.count"]);
  await expect(windowOf(VCD, { signals: ["cnt"] })).rejects.toMatchObject({ remedy: expect.stringContaining("count") });
  await expect(windowOf(VCD, { time: "soon" })).rejects.toThrow("not a time");
});

test("the window has the value at any time, wherever the file is split into chunks", async () => {
  const values = fc.array(fc.nat(15), { minLength: 1, maxLength: 40 });
  const holds = async (counts, time, padding) => {
    const body = counts.map((count, at) => `#${at}\r\nb${count.toString(2)} $\r\n`).join("");
    const { rows } = await windowOf(HEADER + " ".repeat(65_000 + padding) + body, { time, signals: ["count"] });
    const row = rows.findLast((row) => row.time <= time);
    expect(Number.parseInt(row.values[0], 2)).toBe(counts[time] ?? counts.at(-1));
    expect(rows.length).toBeLessThanOrEqual(11);
  };
  await fc.assert(fc.asyncProperty(values, fc.nat(50), fc.nat(300), holds), { seed: 1, numRuns: 50 });
});
