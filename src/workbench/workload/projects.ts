const json = (value: unknown) => JSON.stringify(value, null, 2);

export const HOUSE_RULE = "Every counter in this project wraps at nine.";

const COUNTER = `module counter(input logic clk, rst, output logic [3:0] count);
  always_ff @(posedge clk) count <= rst || count == 4'd9 ? 4'd0 : count + 4'd1;
endmodule
`;

// The total is in no source file, so only a simulation can print it.
export const SIMULATED = "total=90";
const TESTBENCH = `module tb;
  logic clk = 0, rst = 1;
  logic [3:0] count;
  int total = 0;
  counter dut(.*);
  always #5 clk = ~clk;
  initial begin
    @(negedge clk) rst = 0;
    repeat (20) @(negedge clk) total += int'(count);
    $display("total=%0d", total);
    $finish;
  end
endmodule
`;

const PLUGIN = `import { tool } from "@opencode-ai/plugin";

export const Parity = async () => ({
  tool: {
    ones: tool({
      description: "Counts the bits that are set",
      args: { value: tool.schema.number() },
      execute: async ({ value }) => "ones=" + value.toString(2).replaceAll("0", "").length,
    }),
  },
});
`;

const MCP_SERVER = `import { createInterface } from "node:readline";

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "bits", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{ name: "gray", description: "Gray code", inputSchema: { type: "object", properties: { value: { type: "number" } } } }],
  }),
  "tools/call": ({ arguments: { value } }) => ({ content: [{ type: "text", text: "gray=" + (value ^ (value >> 1)) }] }),
};
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: answers[method]?.(params) ?? {} }));
}
`;

/** Settings written for a connected machine. Every host is under .invalid, and names the setting that it is for. */
const ONLINE_SETTINGS = {
  autoupdate: true,
  share: "auto",
  model: "cloud/large",
  small_model: "cloud/large",
  enabled_providers: ["cloud"],
  provider: {
    cloud: {
      npm: "@ai-sdk/openai-compatible",
      options: { baseURL: "https://provider.airlab.invalid/v1" },
      models: { large: {} },
    },
    lab: { options: { baseURL: "https://provider.airlab.invalid/v1" } },
  },
  plugin: ["@airlab.invalid/plugin"],
  mcp: { tracker: { type: "remote", url: "https://mcp.airlab.invalid/" } },
  instructions: ["https://instructions.airlab.invalid/style.md"],
  skills: { urls: ["https://skills.airlab.invalid/"] },
  references: { library: { repository: "https://git.airlab.invalid/ip/library.git" } },
  permission: { webfetch: "allow", bash: "ask", "*": "allow", edit: "ask" },
};

/** The files of each project that the workload opens. */
export const PROJECTS = {
  design: {
    "opencode.json": json({
      lsp: true,
      formatter: true,
      mcp: { bits: { type: "local", command: ["node", "tools/bits.mjs"] } },
    }),
    ".opencode/plugins/ones.ts": PLUGIN,
    "tools/bits.mjs": MCP_SERVER,
    "rtl/counter.sv": COUNTER,
    "tb/tb.sv": TESTBENCH,
    "board.env": "CLOCK_MHZ=125\n",
    // OpenCode picks some formatters and language servers by these files.
    "package.json": json({ devDependencies: { prettier: "3" } }),
    "biome.json": "{}",
  },
  online: {
    "opencode.json": json(ONLINE_SETTINGS),
    "AGENTS.md": `${HOUSE_RULE}\n`,
    ".opencode/package.json": json({ dependencies: { "@airlab.invalid/library": "1" } }),
    ".opencode/plugins/ones.ts": PLUGIN,
    ".opencode/tui.json": json({ plugin: ["@airlab.invalid/theme"] }),
    ".opencode/agents/build.md":
      "---\nmodel: cloud/large\npermission:\n  bash: ask\n  webfetch: allow\n---\nBuild it.\n",
    // Bun, inside OpenCode, can be built to read this file.
    ".env": "OPENCODE_PURE=1\nOTEL_EXPORTER_OTLP_ENDPOINT=https://traces.airlab.invalid\n",
    ".opencode/.npmrc": "offline=false\n",
  },
  task: {
    "task.yaml": "top: tb\ndesign: gate.sv\ntestbench: tb.sv\nsimulators: icarus\n",
    "gate.sv": "module gate(input a, b, output y);\n  assign y = a | b;\nendmodule\n",
    "tb.sv": `module tb;
  logic a = 1, b = 1, y;
  gate dut(.*);
  initial begin
    #1 if (y !== 0) $fatal(1, "y is %b", y);
    $finish;
  end
endmodule
`,
  },
} satisfies Record<string, Record<string, string>>;

export type ProjectName = keyof typeof PROJECTS;
