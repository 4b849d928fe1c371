module irq_mask (
    input  logic [3:0] pending,
    input  logic [3:0] enable,
    output logic [3:0] active,
    output logic irq
);
  assign active = pending | enable;
  assign irq = |active;
endmodule
