top: tb
design: [token_bucket.sv]
testbench: [tb.sv]
goal: >-
  Repair token_bucket.sv. Reset sets tokens to 12. grant is combinational: it is high exactly when request is high
  and tokens is at least cost, whatever rst is. At each clock edge a granted cost is taken from tokens. At every
  third edge after the last one with rst high, 5 tokens are also added, after any cost has been taken, and the
  result is limited to 12. Registers change only at the rising edge of clk, and rst is synchronous, active high and
  overrides every other input. Keep the ports as they are.
