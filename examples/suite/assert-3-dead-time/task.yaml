top: tb
design: [dead_time.sv]
testbench: [tb.sv]
assertions: [dead_time_sva.sv]
edit: [dead_time_sva.sv]
mutation: 0.8
goal: >-
  The design in dead_time.sv is right. Write concurrent assertions for it in dead_time_sva.sv, on the rising edge of
  clk. After a cycle with rst high, both outputs are low. high is 1 exactly if drive was 1, with rst low, in each of
  the 3 cycles before. low is 1 exactly if drive was 0, with rst low, in each of the 3 cycles before. So cycles
  before or during a reset do not count towards the 3. rst is synchronous and active high, and overrides the other
  rules; the outputs are unknown before the first reset. Each assertion must hold, be triggered and catch a bug
  injected into the design, and together they must catch 80% of those bugs.
