// Stimulus only: the assertions do the checking.
module tb;
  logic clk = 0, rst = 1;
  logic start = 0;
  logic ack = 0;
  logic req;
  logic done;
  logic expired;

  bus_timeout dut (.*);
  always #5 clk = ~clk;

  initial begin
    repeat (2) @(negedge clk);
    repeat (2000) begin
      rst = $urandom % 60 == 0;
      {start, ack} = 2'($urandom);
      ack = $urandom % 4 == 0;
      @(negedge clk);
    end
    $finish;
  end
endmodule
