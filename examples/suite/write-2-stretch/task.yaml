top: tb
design: [stretch.sv]
testbench: [tb.sv]
goal: >-
  Write the body of stretch.sv. busy is 1 for the five cycles after an edge at which start is 1. A new start during
  that time begins the five cycles again. rst ends them at once, and wins over start. All changes happen at the
  rising edge of clk, and rst is synchronous and active high. Keep the ports as they are.
