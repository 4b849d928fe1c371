top: tb
design: [capture.sv]
testbench: [tb.sv]
assertions: [capture_sva.sv]
edit: [capture_sva.sv]
mutation: 0.8
goal: >-
  The design in capture.sv is right. Write concurrent assertions for it in capture_sva.sv, on the rising edge of
  clk. After a cycle with rst high, q is 0. After a cycle with load high, q is the d of that cycle. After a cycle
  with load low, q is unchanged. rst is synchronous and active high, and overrides the other rules; the outputs are
  unknown before the first reset. Each assertion must hold, be triggered and catch a bug injected into the design,
  and together they must catch 80% of those bugs.
