top: tb
design: [fixed_multiply.sv]
testbench: [tb.sv]
goal: >-
  Repair fixed_multiply.sv. a, b and p are two's complement numbers with 4 fraction bits. p is the product of a and
  b, rounded to the nearest such number, with a tie going to the one whose last bit is 0. If the rounded product
  does not fit, p is the nearest value that does, 8'h7f or 8'h80, and clipped is 1. Otherwise clipped is 0. The
  module is combinational. Keep the ports as they are.
