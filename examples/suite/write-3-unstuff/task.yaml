top: tb
design: [unstuff.sv]
testbench: [tb.sv]
goal: >-
  Write the body of unstuff.sv. A sender puts an extra bit after each three ones in a row. A bit arrives in data at
  each edge with valid at 1. keep is 1, in the same cycle, for a bit that is not such an extra one. error is 1, in
  the same cycle, for an extra bit that is 1. After an extra bit, and after rst, ones are counted from none. With
  valid at 0, both outputs are 0 and nothing changes. All changes happen at the rising edge of clk, and rst is
  synchronous and active high. Keep the ports as they are.
