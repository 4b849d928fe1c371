top: tb
design: [retries.sv]
testbench: [tb.sv]
goal: >-
  Repair retries.sv. Reset sets left to 5. At each clock edge with used high, left goes down by one, but it stays at
  0 once it is there. With used low it holds. Registers change only at the rising edge of clk, and rst is
  synchronous, active high and overrides every other input. Keep the ports as they are.
