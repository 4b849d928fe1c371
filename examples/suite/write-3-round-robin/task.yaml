top: tb
design: [round_robin.sv]
testbench: [tb.sv]
goal: >-
  Write the body of round_robin.sv. grant has one bit set, for one of the requests in req, and is 0 if there is
  none. It follows req in the same cycle. The search starts at the index above the one last granted, and wraps from
  3 to 0. An edge with no grant leaves that index as it is. After rst, the search starts at 0. All changes happen at
  the rising edge of clk, and rst is synchronous and active high. Keep the ports as they are.
