module tb;
  logic clk;
  logic rst;
  logic start;
  logic busy, want_busy;
  int since;
  logic [31:0] dice = 32'h1234abcd;

  stretch dut (.*);

  initial begin
    for (int n = 0; n < 3000; n++) begin
      clk = 0;
      dice ^= dice << 13;
      dice ^= dice >> 17;
      dice ^= dice << 5;
      rst = n % 211 == 0;
      start = dice[2:0] == 0;
      #1;
      if (n > 0) begin
        want_busy = since < 5;
        if (busy !== want_busy)
          $fatal(1, "cycle %0d, rst='h%h start='h%h: busy is 'h%h, expected 'h%h", n, rst, start, busy, want_busy);
      end
      #4 clk = 1;
      if (rst) begin
        since = 100;
      end else begin
        since = start ? 0 : since + 1;
      end
      #5;
    end
    $finish;
  end
endmodule
