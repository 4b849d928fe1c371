module tb;
  logic [7:0] x;
  logic swap;
  logic [7:0] y, want_y;

  nibble_swap dut (.*);

  initial begin
    for (int n = 0; n < 2 ** 9; n++) begin
      {x, swap} = 9'(n);
      #1;
      want_y = swap ? x * 8'd16 + x / 8'd16 : x;
      if (y !== want_y)
        $fatal(1, "x='h%h swap='h%h: y is 'h%h, expected 'h%h", x, swap, y, want_y);
    end
    $finish;
  end
endmodule
