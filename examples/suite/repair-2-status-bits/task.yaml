top: tb
design: [status_bits.sv]
testbench: [tb.sv]
goal: >-
  Repair status_bits.sv. Reset clears status. A bit of status is set at a clock edge where that bit of events is 1.
  It is cleared at an edge where write is high and that bit of wdata is 1, unless it is being set at the same edge.
  Otherwise it holds. Registers change only at the rising edge of clk, and rst is synchronous, active high and
  overrides every other input. Keep the ports as they are.
