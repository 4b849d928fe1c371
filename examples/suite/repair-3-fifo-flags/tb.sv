module tb;
  logic clk = 0;
  logic rst;
  logic push;
  logic pop;
  logic [7:0] wdata;
  logic [7:0] rdata, want_rdata;
  logic empty, want_empty;
  logic full, want_full;
  logic almost_full, want_almost_full;
  int words[$], gone;
  string earlier;

  fifo_flags dut (.*);

  initial begin
    for (int cycle = 0; cycle < 6000; cycle++) begin
      rst = cycle < 2 || $urandom % 150 == 0;
      {push, pop, wdata} = 10'($urandom);
      #4;
      want_empty = words.size() == 0;
      want_full = words.size() == 5;
      want_almost_full = words.size() >= 4;
      if (!want_empty) want_rdata = 8'(words[0]);
      if (cycle > 0) begin
        if (!want_empty && rdata !== want_rdata)
          $fatal(1, "cycle %0d, rst=%b push=%b pop=%b wdata='h%h: rdata is 'h%h, expected 'h%h (%s)",
                 cycle, rst, push, pop, wdata, rdata, want_rdata, earlier);
        if (empty !== want_empty)
          $fatal(1, "cycle %0d, rst=%b push=%b pop=%b wdata='h%h: empty is %b, expected %b (%s)",
                 cycle, rst, push, pop, wdata, empty, want_empty, earlier);
        if (full !== want_full)
          $fatal(1, "cycle %0d, rst=%b push=%b pop=%b wdata='h%h: full is %b, expected %b (%s)",
                 cycle, rst, push, pop, wdata, full, want_full, earlier);
        if (almost_full !== want_almost_full)
          $fatal(1, "cycle %0d, rst=%b push=%b pop=%b wdata='h%h: almost_full is %b, expected %b (%s)",
                 cycle, rst, push, pop, wdata, almost_full, want_almost_full, earlier);
      end
      #1 clk = 1;
      earlier = $sformatf("the cycle before: rst=%b push=%b pop=%b wdata='h%h rdata='h%h empty=%b full=%b almost_full=%b",
                          rst, push, pop, wdata, want_rdata, want_empty, want_full, want_almost_full);
      if (rst) begin
        words.delete();
      end else begin
        if (pop && words.size() > 0) gone = words.pop_front();
        if (push && words.size() < 5) words.push_back(int'(wdata));
      end
      #5 clk = 0;
      #1;
    end
    $finish;
  end
endmodule
