top: tb
design: [occupancy.sv]
testbench: [tb.sv]
assertions: [occupancy_sva.sv]
edit: [occupancy_sva.sv]
mutation: 0.8
goal: >-
  The design in occupancy.sv is right. Write concurrent assertions for it in occupancy_sva.sv, on the rising edge of
  clk. After a cycle with rst high, count is 0. After a cycle with enter high and leave low, count is one more,
  unless it was 5. After a cycle with leave high and enter low, it is one less, unless it was 0. In every other case
  it is unchanged. full is high exactly while count is 5. rst is synchronous and active high, and overrides the
  other rules; the outputs are unknown before the first reset. Each assertion must hold, be triggered and catch a
  bug injected into the design, and together they must catch 80% of those bugs.
