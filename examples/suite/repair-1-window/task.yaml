top: tb
design: [window.sv]
testbench: [tb.sv]
goal: >-
  Repair window.sv. hit is 1 exactly when x is at least lo and at most hi. All values are unsigned. The module is
  combinational. Keep the ports as they are.
