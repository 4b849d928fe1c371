# The design is right, but the assertion never fires. The task is to write ones that catch bugs.
top: tb
design: [stage.sv]
testbench: [tb.sv]
assertions: [stage_sva.sv]
edit: [stage_sva.sv]
mutation: 0.5
goal: >-
  Write assertions for the pipeline stage. A word that it accepts (in_valid and in_ready) is on out_data in the
  next cycle, with out_valid high. While out_valid is high and out_ready is low, both outputs hold.
