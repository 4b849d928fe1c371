// Stimulus only: the assertions do the checking.
module tb;
  logic clk = 0, rst = 1;
  logic enter = 0;
  logic leave = 0;
  logic [2:0] count;
  logic full;

  occupancy dut (.*);
  always #5 clk = ~clk;

  initial begin
    repeat (2) @(negedge clk);
    repeat (2000) begin
      rst = $urandom % 60 == 0;
      {enter, leave} = 2'($urandom);
      @(negedge clk);
    end
    $finish;
  end
endmodule
