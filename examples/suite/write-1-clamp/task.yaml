top: tb
design: [clamp.sv]
testbench: [tb.sv]
goal: >-
  Write the body of clamp.sv. y is the unsigned number x, but never more than limit. The module is combinational.
  Keep the ports as they are.
