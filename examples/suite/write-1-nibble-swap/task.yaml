top: tb
design: [nibble_swap.sv]
testbench: [tb.sv]
goal: >-
  Write the body of nibble_swap.sv. When swap is 1, y is x with its upper and lower four bits exchanged. Otherwise y
  is x. The module is combinational. Keep the ports as they are.
