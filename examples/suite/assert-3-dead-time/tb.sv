// Stimulus only: the assertions do the checking.
module tb;
  logic clk = 0, rst = 1;
  logic drive = 0;
  logic high;
  logic low;

  dead_time dut (.*);
  always #5 clk = ~clk;

  initial begin
    repeat (2) @(negedge clk);
    repeat (2000) begin
      rst = $urandom % 60 == 0;
      {drive} = 1'($urandom);
      @(negedge clk);
    end
    $finish;
  end
endmodule
