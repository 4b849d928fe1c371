module tb;
  logic [3:0] pending;
  logic [3:0] enable;
  logic [3:0] active, want_active;
  logic irq, want_irq;

  irq_mask dut (.*);

  initial begin
    for (int n = 0; n < 2 ** 8; n++) begin
      {pending, enable} = 8'(n);
      #1;
      want_active = 0;
      want_irq = 0;
      for (int k = 0; k < 4; k++)
        if (int'(pending[k]) + int'(enable[k]) == 2) begin
          want_active[k] = 1;
          want_irq = 1;
        end
      if (active !== want_active)
        $fatal(1, "pending='h%h enable='h%h: active is 'h%h, expected 'h%h",
               pending, enable, active, want_active);
      if (irq !== want_irq)
        $fatal(1, "pending='h%h enable='h%h: irq is %b, expected %b",
               pending, enable, irq, want_irq);
    end
    $finish;
  end
endmodule
