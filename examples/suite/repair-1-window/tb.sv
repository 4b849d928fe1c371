module tb;
  logic [3:0] x;
  logic [3:0] lo;
  logic [3:0] hi;
  logic hit, want_hit;

  window dut (.*);

  initial begin
    for (int n = 0; n < 2 ** 12; n++) begin
      {x, lo, hi} = 12'(n);
      #1;
      want_hit = 0;
      for (int k = int'(lo); k <= int'(hi); k++) if (k == int'(x)) want_hit = 1;
      if (hit !== want_hit)
        $fatal(1, "x='h%h lo='h%h hi='h%h: hit is %b, expected %b",
               x, lo, hi, hit, want_hit);
    end
    $finish;
  end
endmodule
