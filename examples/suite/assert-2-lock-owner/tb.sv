// Stimulus only: the assertions do the checking.
module tb;
  logic clk = 0, rst = 1;
  logic take = 0;
  logic give = 0;
  logic [1:0] id = 0;
  logic locked;
  logic [1:0] owner;

  lock_owner dut (.*);
  always #5 clk = ~clk;

  initial begin
    repeat (2) @(negedge clk);
    repeat (2000) begin
      rst = $urandom % 60 == 0;
      {take, give, id} = 4'($urandom);
      @(negedge clk);
    end
    $finish;
  end
endmodule
