import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { airlab } from "../support/cli.ts";
import { openEditor } from "../support/editor.ts";

const FILES = {
  "rtl/bus_pkg.sv": `package bus_pkg;
  // The width of a word.
  localparam int W = 4 * 2;
  typedef struct packed { logic [W-1:0] data; logic valid; } req_t;
  typedef enum { IDLE, BUSY } state_e;
  function automatic int twice(int value);
    twice = 2 * value;
  endfunction
endpackage
`,
  "include/lib/regs.svh": "`define FF(q, d) always_ff @(posedge clk) q <= d;\n",
  "rtl/bus_if.sv": "interface bus_if;\n  logic ready;\n  modport slave(output ready);\nendinterface\n",
  "rtl/段 stage.sv": `\uFEFF\`include "lib/regs.svh"
module stage import bus_pkg::*; #(parameter int N = 0) (input logic clk, input req_t req, bus_if.slave bus);
  /* 日本語 😀 */ logic [W-1:0] data;
  \`FF(data, req.data)
  assign bus.ready = req.valid;
  for (genvar i = 0; i < N; i++) begin : never
    req_t data;
    assign data.valid = i;
  end
endmodule
`.replaceAll("\n", "\r\n"),
  "tb/item.svh": `class item #(type T = int);
  rand T payload;
  extern function void show();
endclass
function void item::show(); $display(payload); endfunction
`,
  "tb/tb.sv": `\`include "item.svh"
module tb;
  logic clk;
  bus_pkg::req_t req = '{data: bus_pkg::twice(.value(1)), valid: 1};
  bus_if bus();
  stage #(.N(0)) dut(.clk, .req(req), .bus(bus));
  item #(byte) one = new;
  initial begin
    void'(one.randomize() with { payload > 0; });
    one.show();
    $display(dut.data);
  end
endmodule
`,
};
const STAGE = "rtl/段 stage.sv";
const TASK = {
  "sim/task.yaml": "top: tb\ndesign: [files.f]\ntestbench: [../tb/tb.sv]\ndefines: [GIVEN]\n",
  "sim/files.f": `+incdir+../include\n../rtl/bus_pkg.sv\n../rtl/bus_if.sv\n"../${STAGE}"\n`,
  // Not in the list, so not in the design.
  "old/stage.sv": "module stage(input clk); endmodule\n",
};

const top = mkdtempSync(join(tmpdir(), "airlab lsp-"));
afterAll(async () => {
  await airlab(["down"]);
  rmSync(top, { recursive: true });
});

describe.each([
  ["from a task's file list, through a link", "task", { ...FILES, ...TASK }],
  ["with no task", "loose", FILES],
])("an editor on the host, %s", (_, name, files) => {
  let editor = {};
  const root = join(top, name);
  beforeAll(async () => {
    const real = name === "task" ? `${root}-real` : root;
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(real, path)), { recursive: true });
      writeFileSync(join(real, path), text);
    }
    if (real !== root) symlinkSync(real, root);
    await airlab(["up", "--workspace", root]);
    editor = await openEditor(root);
  });
  afterAll(async () => expect(await editor.close()).toBe(0));

  test.each([
    ["tb/tb.sv", "|stage #", `${STAGE}:2`],
    ["tb/tb.sv", ".|N(0)", `${STAGE}:2`],
    ["tb/tb.sv", ".|req(req)", `${STAGE}:2`],
    ["tb/tb.sv", ".req(|req)", "tb/tb.sv:4"],
    ["tb/tb.sv", "|bus_pkg::req_t", "rtl/bus_pkg.sv:1"],
    ["tb/tb.sv", "::req_t|", "rtl/bus_pkg.sv:4"],
    ["tb/tb.sv", "{|data:", "rtl/bus_pkg.sv:4"],
    ["tb/tb.sv", ".|value", "rtl/bus_pkg.sv:6"],
    ["tb/tb.sv", "dut.|data", `${STAGE}:3`],
    ["tb/tb.sv", "|payload >", "tb/item.svh:2"],
    ["tb/tb.sv", "one.|show", "tb/item.svh:5"],
    ["tb/tb.sv", '"it|em.svh"', "tb/item.svh:1"],
    ["tb/item.svh", "(|payload)", "tb/item.svh:2"],
    [STAGE, "[|W-1:0] data", "rtl/bus_pkg.sv:3"],
    [STAGE, "|`FF", "include/lib/regs.svh:1"],
    [STAGE, "`FF(|data", `${STAGE}:3`],
    [STAGE, "req.|data", "rtl/bus_pkg.sv:4"],
    [STAGE, "bus.|ready", "rtl/bus_if.sv:2"],
    [STAGE, "bus_if.|slave", "rtl/bus_if.sv:3"],
    [STAGE, "|data.valid", `${STAGE}:7`],
    [STAGE, "data.|valid", "rtl/bus_pkg.sv:4"],
    [STAGE, "= |i;", `${STAGE}:6`],
  ])("in %s, %s is defined at %s", async (file, marked, place) => {
    expect(await editor.definition(file, marked)).toEqual([place]);
  });

  test("references keep apart things of one name", async () => {
    const sorted = async (...asked) => (await editor.references(...asked)).sort();
    expect(await sorted("rtl/bus_pkg.sv", "|data;")).toEqual(["rtl/bus_pkg.sv:4", `${STAGE}:4`, "tb/tb.sv:4"]);
    expect(await sorted(STAGE, "] |data;", false)).toEqual([`${STAGE}:4`, "tb/tb.sv:11"]);
    expect(await sorted("tb/tb.sv", "logic |clk")).toEqual(["tb/tb.sv:3", "tb/tb.sv:6"]);
    expect(await sorted("rtl/bus_pkg.sv", "|twice(")).toEqual(["rtl/bus_pkg.sv:6", "rtl/bus_pkg.sv:7", "tb/tb.sv:4"]);
    expect(await sorted("include/lib/regs.svh", "|FF")).toEqual(["include/lib/regs.svh:1", `${STAGE}:4`]);
    expect(await sorted("tb/tb.sv", "|initial")).toEqual([]);
  });

  test("hover and symbols", async () => {
    const { contents } = await editor.ask("textDocument/hover", editor.at(STAGE, "[|W-1"));
    expect(contents.value).toBe(
      "```systemverilog\n// The width of a word.\nlocalparam int W = 4 * 2;\n// int, 32 bits = 8\n```",
    );
    const [stage] = await editor.ask("textDocument/documentSymbol", { textDocument: { uri: editor.uriOf(STAGE) } });
    expect(stage.children.map((each) => each.name)).toEqual(["N", "clk", "req", "bus", "data", "data"]);
    expect(stage.children[4].selectionRange.start).toEqual(editor.at(STAGE, "] |data;").position);
    const found = await editor.ask("workspace/symbol", { query: "Req_t" });
    expect(found).toMatchObject([
      { name: "req_t", containerName: "bus_pkg", location: { uri: editor.uriOf("rtl/bus_pkg.sv") } },
    ]);
  });

  test("diagnostics follow an edit that is not saved, into other files", async () => {
    expect([await editor.type("tb/tb.sv"), await editor.type("tb/item.svh")]).toEqual([[], []]);
    const text = FILES[STAGE];
    expect(await editor.type(STAGE, text.replace("req.valid", "req.vaild"))).toEqual([
      expect.stringMatching(/^5: .*vaild/),
    ]);
    await editor.type(STAGE, text.replace("parameter int N", "parameter int M").replace("< N", "< M"));
    await expect.poll(() => editor.problems("tb/tb.sv")).toEqual([expect.stringMatching(/^6: .*'N'/)]);
    expect((await editor.type(STAGE, text.slice(0, 140))).length).toBeGreaterThan(0);
    expect(await editor.type(STAGE, text)).toEqual([]);
    await expect.poll(() => editor.problems("tb/tb.sv")).toEqual([]);
    const guarded = `\`ifndef GIVEN\nnot given\n\`endif\n${FILES["tb/tb.sv"]}`;
    expect((await editor.type("tb/tb.sv", guarded)).length > 0).toBe(name === "loose");
    await editor.type("tb/tb.sv", FILES["tb/tb.sv"]);
  });

  test("what follows from a missing header is an error only where a task says that nothing else is to come", async () => {
    await editor.type("tb/tb.sv", `\`include "generated.svh"\n${FILES["tb/tb.sv"].replace("dut.data", "GENERATED")}`);
    const severity = name === "task" ? 1 : 2;
    expect(editor.shown.get("tb/tb.sv").diagnostics.map((each) => each.severity)).toEqual([severity, severity]);
    await editor.type("tb/tb.sv", FILES["tb/tb.sv"]);
  });

  test("a file that changes on the disk is read again, and a broken task is named", async () => {
    writeFileSync(join(root, "rtl/bus_if.sv"), `\n${FILES["rtl/bus_if.sv"]}`);
    expect(await editor.definition("tb/tb.sv", "|bus_if")).toEqual(["rtl/bus_if.sv:2"]);
    writeFileSync(join(root, "tb/task.yaml"), "top: [\n");
    await expect
      .poll(async () => [await editor.type("tb/tb.sv"), editor.logged], { timeout: 10_000 })
      .toEqual([[], [expect.stringContaining("task.yaml is left out")]]);
  });
});
