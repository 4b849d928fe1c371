module tb;
  logic clk;
  logic rst;
  logic [3:0] data;
  logic push;
  logic pop;
  logic [2:0] depth, want_depth;
  logic [3:0] top, want_top;
  logic [3:0] history[3000];
  int low, high;
  logic [31:0] dice = 32'h1234abcd;

  undo_stack dut (.*);

  initial begin
    for (int n = 0; n < 3000; n++) begin
      clk = 0;
      dice ^= dice << 13;
      dice ^= dice >> 17;
      dice ^= dice << 5;
      rst = n % 211 == 0;
      {data, pop} = dice[4:0];
      push = dice[10:8] < 3;
      #1;
      if (n > 0) begin
        want_depth = 3'(high - low);
        want_top = high == low ? 4'd0 : history[high-1];
        if (depth !== want_depth)
          $fatal(1, "cycle %0d, rst='h%h data='h%h push='h%h pop='h%h: depth is 'h%h, expected 'h%h", n, rst, data, push, pop, depth, want_depth);
        if (top !== want_top)
          $fatal(1, "cycle %0d, rst='h%h data='h%h push='h%h pop='h%h: top is 'h%h, expected 'h%h", n, rst, data, push, pop, top, want_top);
      end
      #4 clk = 1;
      if (rst) begin
        low = 0;
        high = 0;
      end else begin
        if (push) begin
          history[high] = data;
          high++;
          if (high - low > 4) low++;
        end else if (pop && high > low) high--;
      end
      #5;
    end
    $finish;
  end
endmodule
