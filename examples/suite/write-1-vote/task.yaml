top: tb
design: [vote.sv]
testbench: [tb.sv]
goal: >-
  Write the body of vote.sv. Each bit of y has the value that at least two of a, b and c have in that bit. The
  module is combinational. Keep the ports as they are.
