module tb;
  logic clk;
  logic rst;
  logic raise;
  logic clear;
  logic flag, want_flag;
  logic held;
  logic [31:0] dice = 32'h1234abcd;

  sticky dut (.*);

  initial begin
    for (int n = 0; n < 3000; n++) begin
      clk = 0;
      dice ^= dice << 13;
      dice ^= dice >> 17;
      dice ^= dice << 5;
      rst = n % 211 == 0;
      {raise, clear} = dice[1:0];
      #1;
      if (n > 0) begin
        want_flag = held;
        if (flag !== want_flag)
          $fatal(1, "cycle %0d, rst='h%h raise='h%h clear='h%h: flag is 'h%h, expected 'h%h", n, rst, raise, clear, flag, want_flag);
      end
      #4 clk = 1;
      if (rst) begin
        held = 0;
      end else begin
        if (clear) held = 0;
        if (raise) held = 1;
      end
      #5;
    end
    $finish;
  end
endmodule
