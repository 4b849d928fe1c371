top: tb
design: [peak_hold.sv]
testbench: [tb.sv]
goal: >-
  Write the body of peak_hold.sv. peak is a register that holds the largest unsigned sample seen at an edge with
  valid at 1. restart forgets the earlier samples: peak becomes the sample if valid is 1, and otherwise 0. rst makes
  it 0. All changes happen at the rising edge of clk, and rst is synchronous and active high. Keep the ports as they
  are.
