module tb;
  logic [4:0] a;
  logic [4:0] b;
  logic [4:0] sum, want_sum;
  logic clipped, want_clipped;
  int total;

  saturating_sum dut (.*);

  initial begin
    for (int n = 0; n < 2 ** 10; n++) begin
      {a, b} = 10'(n);
      #1;
      total = int'($signed(a)) + int'($signed(b));
      want_clipped = total > 15 || total < -16;
      want_sum = total > 15 ? 5'd15 : total < -16 ? 5'h10 : 5'(total);
      if (sum !== want_sum)
        $fatal(1, "a='h%h b='h%h: sum is 'h%h, expected 'h%h", a, b, sum, want_sum);
      if (clipped !== want_clipped)
        $fatal(1, "a='h%h b='h%h: clipped is 'h%h, expected 'h%h", a, b, clipped, want_clipped);
    end
    $finish;
  end
endmodule
