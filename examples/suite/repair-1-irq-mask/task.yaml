top: tb
design: [irq_mask.sv]
testbench: [tb.sv]
goal: >-
  Repair irq_mask.sv. A bit of active is 1 exactly when that bit is 1 in both pending and enable. irq is 1 exactly
  when any bit of active is 1. The module is combinational. Keep the ports as they are.
