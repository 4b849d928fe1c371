// Stimulus only: the assertions do the checking.
module tb;
  logic clk = 0, rst = 1;
  logic load = 0;
  logic [3:0] d = 0;
  logic [3:0] q;

  capture dut (.*);
  always #5 clk = ~clk;

  initial begin
    repeat (2) @(negedge clk);
    repeat (2000) begin
      rst = $urandom % 60 == 0;
      {load, d} = 5'($urandom);
      @(negedge clk);
    end
    $finish;
  end
endmodule
