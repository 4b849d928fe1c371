module tb;
  logic [4:0] x;
  logic [4:0] limit;
  logic [4:0] y, want_y;

  clamp dut (.*);

  initial begin
    for (int n = 0; n < 2 ** 10; n++) begin
      {x, limit} = 10'(n);
      #1;
      want_y = 0;
      while (want_y != x && want_y != limit) want_y++;
      if (y !== want_y)
        $fatal(1, "x='h%h limit='h%h: y is 'h%h, expected 'h%h", x, limit, y, want_y);
    end
    $finish;
  end
endmodule
