module tb;
  logic clk = 0;
  logic rst;
  logic used;
  logic [2:0] left, want_left;
  int spent;
  string earlier;

  retries dut (.*);

  initial begin
    for (int cycle = 0; cycle < 6000; cycle++) begin
      rst = cycle < 2 || $urandom % 150 == 0;
      used = 1'($urandom);
      #4;
      want_left = spent > 5 ? 3'd0 : 3'(5 - spent);
      if (cycle > 0) begin
        if (left !== want_left)
          $fatal(1, "cycle %0d, rst=%b used=%b: left is 'h%h, expected 'h%h (%s)",
                 cycle, rst, used, left, want_left, earlier);
      end
      #1 clk = 1;
      earlier = $sformatf("the cycle before: rst=%b used=%b left='h%h",
                          rst, used, want_left);
      if (rst) begin
        spent = 0;
      end else begin
        spent += int'(used);
      end
      #5 clk = 0;
      #1;
    end
    $finish;
  end
endmodule
