module tb;
  logic clk;
  logic rst;
  logic [5:0] sample;
  logic valid;
  logic restart;
  logic [5:0] peak, want_peak;
  logic [5:0] best;
  logic [31:0] dice = 32'h1234abcd;

  peak_hold dut (.*);

  initial begin
    for (int n = 0; n < 3000; n++) begin
      clk = 0;
      dice ^= dice << 13;
      dice ^= dice >> 17;
      dice ^= dice << 5;
      rst = n % 211 == 0;
      {sample, valid} = dice[6:0];
      restart = dice[10:8] == 0;
      #1;
      if (n > 0) begin
        want_peak = best;
        if (peak !== want_peak)
          $fatal(1, "cycle %0d, rst='h%h sample='h%h valid='h%h restart='h%h: peak is 'h%h, expected 'h%h", n, rst, sample, valid, restart, peak, want_peak);
      end
      #4 clk = 1;
      if (rst) begin
        best = 0;
      end else begin
        if (restart) best = 0;
        if (valid && sample > best) best = sample;
      end
      #5;
    end
    $finish;
  end
endmodule
