top: tb
design: [idle_alarm.sv]
testbench: [tb.sv]
goal: >-
  Repair idle_alarm.sv. alarm is high exactly when kick was low at each of the last 6 clock edges, however long the
  silence lasts. An edge with rst high counts as one with kick high. Registers change only at the rising edge of
  clk, and rst is synchronous, active high and overrides every other input. Keep the ports as they are.
