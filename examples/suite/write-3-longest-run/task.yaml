top: tb
design: [longest_run.sv]
testbench: [tb.sv]
goal: >-
  Write the body of longest_run.sv. length is the length of the longest run of neighbouring ones in x, and place is
  the index of its lowest bit. Of runs that are equally long, the lowest counts. If x is 0, both are 0. The module
  is combinational. Keep the ports as they are.
