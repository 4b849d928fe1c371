module tb;
  logic clk;
  logic rst;
  logic [3:0] req;
  logic [3:0] grant, want_grant;
  int last;
  logic [31:0] dice = 32'h1234abcd;

  round_robin dut (.*);

  initial begin
    for (int n = 0; n < 3000; n++) begin
      clk = 0;
      dice ^= dice << 13;
      dice ^= dice >> 17;
      dice ^= dice << 5;
      rst = n % 211 == 0;
      req = dice[3:0];
      #1;
      if (n > 0) begin
        want_grant = 0;
        for (int k = 1; k <= 4; k++) if (want_grant == 0 && req[(last+k)%4]) want_grant[(last+k)%4] = 1;
        if (grant !== want_grant)
          $fatal(1, "cycle %0d, rst='h%h req='h%h: grant is 'h%h, expected 'h%h", n, rst, req, grant, want_grant);
      end
      #4 clk = 1;
      if (rst) begin
        last = 3;
      end else begin
        for (int k = 0; k < 4; k++) if (want_grant[k]) last = k;
      end
      #5;
    end
    $finish;
  end
endmodule
