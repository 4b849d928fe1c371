module tb;
  logic [9:0] x;
  logic [3:0] length, want_length;
  logic [3:0] place, want_place;

  longest_run dut (.*);

  initial begin
    for (int n = 0; n < 2 ** 10; n++) begin
      x = 10'(n);
      #1;
      {want_length, want_place} = 0;
      for (int size = 1; size <= 10; size++)
        for (int k = 10 - size; k >= 0; k--)
          if ((n >> k) % 2 ** size == 2 ** size - 1) {want_length, want_place} = {4'(size), 4'(k)};
      if (length !== want_length)
        $fatal(1, "x='h%h: length is 'h%h, expected 'h%h", x, length, want_length);
      if (place !== want_place)
        $fatal(1, "x='h%h: place is 'h%h, expected 'h%h", x, place, want_place);
    end
    $finish;
  end
endmodule
