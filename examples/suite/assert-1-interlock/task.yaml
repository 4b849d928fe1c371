top: tb
design: [interlock.sv]
testbench: [tb.sv]
assertions: [interlock_sva.sv]
edit: [interlock_sva.sv]
mutation: 0.8
goal: >-
  The design in interlock.sv is right. Write concurrent assertions for it in interlock_sva.sv, on the rising edge of
  clk. After a cycle with rst high, up and down are low. Otherwise up is high exactly if, in the cycle before,
  want_up was high and want_down low; and down is high exactly if, in the cycle before, want_down was high and
  want_up low. rst is synchronous and active high, and overrides the other rules; the outputs are unknown before the
  first reset. Each assertion must hold, be triggered and catch a bug injected into the design, and together they
  must catch 80% of those bugs.
