top: tb
design: [sticky.sv]
testbench: [tb.sv]
goal: >-
  Write the body of sticky.sv. flag is a register. It becomes 1 when raise is 1, and 0 when clear is 1. If both are
  1, raise wins. rst makes it 0, whatever the others are. All changes happen at the rising edge of clk, and rst is
  synchronous and active high. Keep the ports as they are.
