top: tb
design: [cdc_handshake.sv]
testbench: [tb.sv]
goal: >-
  Repair cdc_handshake.sv. It carries words between two unrelated clocks, either of which may be the faster. A word
  is accepted at a rising edge of src_clk with src_valid and src_ready high; src_data may change at once afterwards.
  Each accepted word must appear once, in order, on dst_data, with dst_valid high for one cycle of dst_clk.
  dst_valid is low at all other times. The request passes two synchronizing registers, so dst_valid rises no earlier
  than at the third rising edge of dst_clk after the word was accepted. One word is on its way at a time, and a word
  takes at most 10 cycles of each clock, added together, until src_ready is high again. rst is active high,
  synchronous in each domain, and is held for several cycles of both clocks. Keep the ports as they are.
