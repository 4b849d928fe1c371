top: tb
design: [lock_owner.sv]
testbench: [tb.sv]
assertions: [lock_owner_sva.sv]
edit: [lock_owner_sva.sv]
mutation: 0.8
goal: >-
  The design in lock_owner.sv is right. Write concurrent assertions for it in lock_owner_sva.sv, on the rising edge
  of clk. After a cycle with rst high, locked and owner are 0. After a cycle with locked low and take high, locked
  is high and owner is the id of that cycle. After a cycle with locked high, give high and id equal to owner, locked
  is low and owner is unchanged. In every other case both are unchanged. rst is synchronous and active high, and
  overrides the other rules; the outputs are unknown before the first reset. Each assertion must hold, be triggered
  and catch a bug injected into the design, and together they must catch 80% of those bugs.
