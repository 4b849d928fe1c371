top: tb
design: [load_extend.sv]
testbench: [tb.sv]
goal: >-
  Repair load_extend.sv. With half low, value is byte number offset of word, where byte 0 is bits 7:0. With half
  high, value is bits 15:0 of word if offset is 0 or 1, and bits 31:16 otherwise. It is sign-extended to 32 bits if
  is_signed is high, and zero-extended if not. The module is combinational. Keep the ports as they are.
