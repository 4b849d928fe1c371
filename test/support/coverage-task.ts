/** An ALU with three operations, and a testbench that tries those up to `+ops`. */
export function aluTask(keys = "", { design = (text) => text, bench = (text) => text } = {}) {
  return {
    "task.yaml": `top: tb\ndesign: rtl/alu.sv\ntestbench: tb.sv\ntimeout: 60\n${keys}\n`,
    "rtl/alu.sv": design(`module alu #(parameter W = 4) (input [1:0] op, input [W-1:0] a, b, output reg [W-1:0] y);
  always_comb
    case (op)
      0:
        y = a + b;
      1:
        y = a & b;
      default:
        y = a ^ b;
    endcase
endmodule
`),
    "tb.sv": bench(`module tb;
  parameter W = 4;
  integer ops = 1;
  reg [1:0] op = 0;
  reg [W-1:0] a = 0, b = 0;
  wire [W-1:0] y;
  alu #(W) dut(op, a, b, y);
  initial begin
    if ($value$plusargs("ops=%d", ops)) $display("ops=%0d W=%0d", ops, W);
    for (integer i = 0; i < 256 * ops; i++) begin
      {op, a, b} = {2'(i / 256), W'(i / 16), W'(i)};
      #1 if (y !== W'(op == 0 ? a + b : op == 1 ? a & b : a ^ b)) $error("op=%0d y=%0d", op, y);
    end
    $finish;
  end
endmodule
`),
  };
}

/** Adds to the testbench a covergroup of `op`, with these bins. */
export const withBins = (bins) => ({
  bench: (text) =>
    text.replace(
      "  initial",
      `  covergroup ops_cg @(a); coverpoint op { ${bins} } endgroup\n  ops_cg group = new;\n$&`,
    ),
});
