module tb;
  logic [2:0] a;
  logic [2:0] b;
  logic [2:0] c;
  logic [2:0] y, want_y;

  vote dut (.*);

  initial begin
    for (int n = 0; n < 2 ** 9; n++) begin
      {a, b, c} = 9'(n);
      #1;
      for (int k = 0; k < 3; k++) want_y[k] = int'(a[k]) + int'(b[k]) + int'(c[k]) > 1;
      if (y !== want_y)
        $fatal(1, "a='h%h b='h%h c='h%h: y is 'h%h, expected 'h%h", a, b, c, y, want_y);
    end
    $finish;
  end
endmodule
