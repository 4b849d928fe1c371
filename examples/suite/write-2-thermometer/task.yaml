top: tb
design: [thermometer.sv]
testbench: [tb.sv]
goal: >-
  Write the body of thermometer.sv. valid is 1 when code is a thermometer code: some number of ones, from none to
  eight, in its lowest bits, and zeros above them. level is then that number, and otherwise 0. The module is
  combinational. Keep the ports as they are.
