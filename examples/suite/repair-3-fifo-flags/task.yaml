top: tb
design: [fifo_flags.sv]
testbench: [tb.sv]
goal: >-
  Repair fifo_flags.sv. It is a FIFO of 5 words, which reset empties. empty, full and almost_full say that it now
  holds 0, 5 and at least 4 words. rdata is the oldest word, and matters only while empty is low. At a clock edge,
  pop removes the oldest word unless empty is high, and push adds wdata unless the FIFO is full and no word is
  removed at that edge. Registers change only at the rising edge of clk, and rst is synchronous, active high and
  overrides every other input. Keep the ports as they are.
