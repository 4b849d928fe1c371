top: tb
design: [stall_pipe.sv]
testbench: [tb.sv]
goal: >-
  Repair stall_pipe.sv. It is a pipeline of two stages. At a clock edge with stall low, the first stage takes
  in_valid and in_data, and the second takes what the first had. With stall high both hold. Reset or flush makes
  both stages invalid, whatever stall is. The outputs show the second stage; out_data matters only while out_valid
  is high. Registers change only at the rising edge of clk, and rst is synchronous, active high and overrides every
  other input. Keep the ports as they are.
