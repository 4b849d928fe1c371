# The design has a bug. `airlab check` shows it; `airlab solve` lets the agent repair it.
top: tb
design: [counter.sv]
testbench: [tb.sv]
goal: The counter counts from 0 to 9 while en is high, then wraps to 0. carry is high while it is about to wrap.
