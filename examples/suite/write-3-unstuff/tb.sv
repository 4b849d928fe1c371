module tb;
  logic clk;
  logic rst;
  logic valid;
  logic data;
  logic keep, want_keep;
  logic error, want_error;
  logic [2:0] seen;
  logic [31:0] dice = 32'h1234abcd;

  unstuff dut (.*);

  initial begin
    for (int n = 0; n < 3000; n++) begin
      clk = 0;
      dice ^= dice << 13;
      dice ^= dice >> 17;
      dice ^= dice << 5;
      rst = n % 211 == 0;
      valid = dice[1:0] != 0;
      data = dice[5:4] != 0;
      #1;
      if (n > 0) begin
        want_keep = valid && seen != 3'b111;
        want_error = valid && !want_keep && data;
        if (keep !== want_keep)
          $fatal(1, "cycle %0d, rst='h%h valid='h%h data='h%h: keep is 'h%h, expected 'h%h", n, rst, valid, data, keep, want_keep);
        if (error !== want_error)
          $fatal(1, "cycle %0d, rst='h%h valid='h%h data='h%h: error is 'h%h, expected 'h%h", n, rst, valid, data, error, want_error);
      end
      #4 clk = 1;
      if (rst) begin
        seen = 0;
      end else begin
        if (valid) seen = seen == 3'b111 ? 3'b000 : {seen[1:0], data};
      end
      #5;
    end
    $finish;
  end
endmodule
