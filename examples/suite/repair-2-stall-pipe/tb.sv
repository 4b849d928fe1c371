module tb;
  logic clk = 0;
  logic rst;
  logic stall;
  logic flush;
  logic in_valid;
  logic [7:0] in_data;
  logic out_valid, want_out_valid;
  logic [7:0] out_data, want_out_data;
  int taken[$];
  string earlier;

  stall_pipe dut (.*);

  initial begin
    for (int cycle = 0; cycle < 6000; cycle++) begin
      rst = cycle < 2 || $urandom % 150 == 0;
      {stall, flush, in_valid, in_data} = 11'($urandom);
      flush = $urandom % 10 == 0;
      #4;
      want_out_valid = 0;
      if (taken.size() >= 2) {want_out_valid, want_out_data} = 9'(taken[taken.size()-2]);
      if (cycle > 0) begin
        if (out_valid !== want_out_valid)
          $fatal(1, "cycle %0d, rst=%b stall=%b flush=%b in_valid=%b in_data='h%h: out_valid is %b, expected %b (%s)",
                 cycle, rst, stall, flush, in_valid, in_data, out_valid, want_out_valid, earlier);
        if (want_out_valid && out_data !== want_out_data)
          $fatal(1, "cycle %0d, rst=%b stall=%b flush=%b in_valid=%b in_data='h%h: out_data is 'h%h, expected 'h%h (%s)",
                 cycle, rst, stall, flush, in_valid, in_data, out_data, want_out_data, earlier);
      end
      #1 clk = 1;
      earlier = $sformatf("the cycle before: rst=%b stall=%b flush=%b in_valid=%b in_data='h%h out_valid=%b out_data='h%h",
                          rst, stall, flush, in_valid, in_data, want_out_valid, want_out_data);
      if (rst) begin
        taken.delete();
      end else begin
        if (flush) taken.delete();
        else if (!stall) taken.push_back(int'({in_valid, in_data}));
      end
      #5 clk = 0;
      #1;
    end
    $finish;
  end
endmodule
