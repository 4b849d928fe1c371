// Stimulus only: the assertions do the checking.
module tb;
  logic clk = 0, rst = 1, in_valid = 0, out_ready = 0;
  logic in_ready, out_valid;
  logic [7:0] in_data = 0, out_data;

  stage dut (.*);
  always #5 clk = ~clk;

  initial begin
    repeat (2) @(negedge clk);
    rst = 0;
    repeat (200) begin
      {in_valid, out_ready, in_data} = 10'($urandom);
      @(negedge clk);
    end
    $finish;
  end
endmodule
