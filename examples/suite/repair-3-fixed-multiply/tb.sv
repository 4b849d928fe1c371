module tb;
  logic [7:0] a;
  logic [7:0] b;
  logic [7:0] p, want_p;
  logic clipped, want_clipped;
  real exact;
  int nearest;

  fixed_multiply dut (.*);

  initial begin
    for (int n = 0; n < 2 ** 16; n++) begin
      {a, b} = 16'(n);
      #1;
      exact = real'(int'($signed(a)) * int'($signed(b))) / 16.0;
      nearest = $rtoi($floor(exact + 0.5));
      if (real'(nearest) - exact == 0.5 && nearest % 2 != 0) nearest--;
      want_clipped = nearest > 127 || nearest < -128;
      want_p = 8'(nearest > 127 ? 127 : nearest < -128 ? -128 : nearest);
      if (p !== want_p)
        $fatal(1, "a='h%h b='h%h: p is 'h%h, expected 'h%h",
               a, b, p, want_p);
      if (clipped !== want_clipped)
        $fatal(1, "a='h%h b='h%h: clipped is %b, expected %b",
               a, b, clipped, want_clipped);
    end
    $finish;
  end
endmodule
