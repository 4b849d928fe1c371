module tb;
  logic clk = 0, rst = 1, en = 0;
  logic [3:0] count, expected = 0;
  logic carry;

  counter dut (.*);
  always #5 clk = ~clk;

  initial begin
    repeat (2) @(negedge clk);
    rst = 0;
    for (int cycle = 0; cycle < 40; cycle++) begin
      en = cycle % 4 != 3;
      #1;
      if (count !== expected) $fatal(1, "count is %0d, expected %0d", count, expected);
      if (carry !== (en && expected == 9)) $fatal(1, "carry is %b at count %0d with en %b", carry, count, en);
      if (en) expected = expected == 9 ? 4'd0 : expected + 4'd1;
      @(negedge clk);
    end
    $finish;
  end
endmodule
