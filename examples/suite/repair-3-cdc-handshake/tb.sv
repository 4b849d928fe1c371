module tb;
  logic src_clk = 0, dst_clk = 0, rst = 1, src_valid = 0, src_ready, dst_valid;
  logic [7:0] src_data = 0, dst_data, want;
  int words[$], edges, waited, src_half, dst_half;

  cdc_handshake dut (.*);

  // One process makes both clocks, and samples each side just before its rising edge.
  initial begin
    for (int round = 0; round < 6; round++) begin
      src_half = round % 2 == 0 ? 2 + round : 17 - round;
      dst_half = round % 2 == 0 ? 19 - round : 1 + round;
      words.delete();
      waited = 0;
      for (int t = 0; t < 8000; t++) begin
        rst = t < 200;
        #1;
        if (t % dst_half == 0) begin
          if (!dst_clk && !rst) begin
            if (dst_valid !== 1'b0) begin
              if (dst_valid !== 1'b1 || words.size() == 0)
                $fatal(1, "time %0t: dst_valid is %b, expected 0: no word is on its way", $time, dst_valid);
              want = 8'(words.pop_front());
              if (dst_data !== want) $fatal(1, "time %0t: dst_data is 'h%h, expected 'h%h", $time, dst_data, want);
              if (edges < 3) $fatal(1, "time %0t: 'h%h came after %0d edges, expected 3 or more", $time, want, edges);
            end
            edges++;
          end
          dst_clk = !dst_clk;
        end
        #1;
        waited++;
        if (t % src_half == 0) begin
          if (src_clk) {src_valid, src_data} = 9'($urandom);
          else if (rst) waited = 0;
          else if (src_ready !== 1'b0) begin
            if (src_ready !== 1'b1 || words.size() > int'(dst_valid))
              $fatal(1, "time %0t: src_ready is %b, expected 0: the last word has not arrived", $time, src_ready);
            waited = 0;
            if (src_valid) begin
              words.push_back(int'(src_data));
              edges = words.size() == 1 ? 0 : 3;
            end
          end
          src_clk = !src_clk;
        end
        if (!rst && waited > 22 * (src_half + dst_half))
          $fatal(1, "time %0t: src_ready is still 0, expected 1 within 10 cycles of each clock", $time);
        #1;
      end
    end
    $finish;
  end
endmodule
