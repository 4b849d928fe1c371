module tb;
  logic [7:0] code;
  logic valid, want_valid;
  logic [3:0] level, want_level;

  thermometer dut (.*);

  initial begin
    for (int n = 0; n < 2 ** 8; n++) begin
      code = 8'(n);
      #1;
      {want_valid, want_level} = 0;
      for (int k = 0; k <= 8; k++) if (n == 2 ** k - 1) {want_valid, want_level} = {1'b1, 4'(k)};
      if (valid !== want_valid)
        $fatal(1, "code='h%h: valid is 'h%h, expected 'h%h", code, valid, want_valid);
      if (level !== want_level)
        $fatal(1, "code='h%h: level is 'h%h, expected 'h%h", code, level, want_level);
    end
    $finish;
  end
endmodule
