module tb;
  logic [4:0] a;
  logic [4:0] b;
  logic [4:0] gap, want_gap;

  distance dut (.*);

  initial begin
    for (int n = 0; n < 2 ** 10; n++) begin
      {a, b} = 10'(n);
      #1;
      want_gap = 0;
      for (int k = 0; k < 32; k++) if ((k < int'(a)) != (k < int'(b))) want_gap++;
      if (gap !== want_gap)
        $fatal(1, "a='h%h b='h%h: gap is 'h%h, expected 'h%h",
               a, b, gap, want_gap);
    end
    $finish;
  end
endmodule
