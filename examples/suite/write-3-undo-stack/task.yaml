top: tb
design: [undo_stack.sv]
testbench: [tb.sv]
goal: >-
  Write the body of undo_stack.sv. It is a stack of up to four values. push puts data on top, and drops the oldest
  value if the stack is full. pop removes the top value, if there is one. If both are 1, only push happens. depth is
  the number of values, and top is the top one, or 0 if there is none. rst empties it. All changes happen at the
  rising edge of clk, and rst is synchronous and active high. Keep the ports as they are.
