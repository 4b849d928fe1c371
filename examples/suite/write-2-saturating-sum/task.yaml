top: tb
design: [saturating_sum.sv]
testbench: [tb.sv]
goal: >-
  Write the body of saturating_sum.sv. a, b and sum are in two's complement. sum is a + b if that fits in five bits.
  If not, it is the nearest value that does, and clipped is 1. The module is combinational. Keep the ports as they
  are.
