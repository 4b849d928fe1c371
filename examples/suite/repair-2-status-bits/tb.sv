module tb;
  logic clk = 0;
  logic rst;
  logic [3:0] events;
  logic write;
  logic [3:0] wdata;
  logic [3:0] status, want_status;
  int set_at[4], cleared_at[4];
  string earlier;

  status_bits dut (.*);

  initial begin
    for (int cycle = 0; cycle < 6000; cycle++) begin
      rst = cycle < 2 || $urandom % 150 == 0;
      {events, write, wdata} = 9'($urandom);
      events &= 4'($urandom);
      #4;
      for (int k = 0; k < 4; k++) want_status[k] = set_at[k] >= cleared_at[k];
      if (cycle > 0) begin
        if (status !== want_status)
          $fatal(1, "cycle %0d, rst=%b events='h%h write=%b wdata='h%h: status is 'h%h, expected 'h%h (%s)",
                 cycle, rst, events, write, wdata, status, want_status, earlier);
      end
      #1 clk = 1;
      earlier = $sformatf("the cycle before: rst=%b events='h%h write=%b wdata='h%h status='h%h",
                          rst, events, write, wdata, want_status);
      if (rst) begin
        for (int k = 0; k < 4; k++) begin
          set_at[k] = -1;
          cleared_at[k] = cycle;
        end
      end else begin
        for (int k = 0; k < 4; k++) begin
          if (events[k]) set_at[k] = cycle;
          if (write && wdata[k]) cleared_at[k] = cycle;
        end
      end
      #5 clk = 0;
      #1;
    end
    $finish;
  end
endmodule
