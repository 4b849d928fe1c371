// Stimulus only: the assertions do the checking.
module tb;
  logic clk = 0, rst = 1;
  logic want_up = 0;
  logic want_down = 0;
  logic up;
  logic down;

  interlock dut (.*);
  always #5 clk = ~clk;

  initial begin
    repeat (2) @(negedge clk);
    repeat (2000) begin
      rst = $urandom % 60 == 0;
      {want_up, want_down} = 2'($urandom);
      @(negedge clk);
    end
    $finish;
  end
endmodule
