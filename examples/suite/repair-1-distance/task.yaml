top: tb
design: [distance.sv]
testbench: [tb.sv]
goal: >-
  Repair distance.sv. gap is the distance between the unsigned numbers a and b: the larger less the smaller. The
  module is combinational. Keep the ports as they are.
