top: tb
design: [bus_timeout.sv]
testbench: [tb.sv]
assertions: [bus_timeout_sva.sv]
edit: [bus_timeout_sva.sv]
mutation: 0.8
goal: >-
  The design in bus_timeout.sv is right. Write concurrent assertions for it in bus_timeout_sva.sv, on the rising
  edge of clk. After a cycle with rst high, all outputs are low. After a cycle with req low, req is the start of
  that cycle. req then stays high up to and including the first cycle with ack high, but for at most 4 cycles, and
  is low in the next. done is high exactly in the cycle after one with req and ack high. expired is high exactly in
  the cycle after the fourth cycle of a request that had no ack. start means nothing while req is high. rst is
  synchronous and active high, and overrides the other rules; the outputs are unknown before the first reset. Each
  assertion must hold, be triggered and catch a bug injected into the design, and together they must catch 80% of
  those bugs.
