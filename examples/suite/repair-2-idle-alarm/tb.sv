module tb;
  logic clk = 0;
  logic rst;
  logic kick;
  logic alarm, want_alarm;
  int kicked_at;
  string earlier;

  idle_alarm dut (.*);

  initial begin
    for (int cycle = 0; cycle < 6000; cycle++) begin
      rst = cycle < 2 || $urandom % 150 == 0;
      kick = 1'($urandom);
      kick = $urandom % 12 == 0;
      #4;
      want_alarm = cycle - kicked_at > 6;
      if (cycle > 0) begin
        if (alarm !== want_alarm)
          $fatal(1, "cycle %0d, rst=%b kick=%b: alarm is %b, expected %b (%s)",
                 cycle, rst, kick, alarm, want_alarm, earlier);
      end
      #1 clk = 1;
      earlier = $sformatf("the cycle before: rst=%b kick=%b alarm=%b",
                          rst, kick, want_alarm);
      if (rst) begin
        kicked_at = cycle;
      end else begin
        if (kick) kicked_at = cycle;
      end
      #5 clk = 0;
      #1;
    end
    $finish;
  end
endmodule
