# Questions about UVM's and Verilator's documentation. They are model-labelled, and were written before any search was run.
# A hit is right if its file matches `file` and its text matches `text`, in any letter case.
format: 1
questions:
  - { ask: what does WIDTHTRUNC mean, file: warnings, text: WIDTHTRUNC }
  - { ask: combinational loop warning slows the simulation, file: warnings, text: UNOPTFLAT|circular }
  - {
      ask: blocking assignment in a sequential block,
      file: warnings,
      text: "BLKSEQ|blocking assignment .{0,60}sequential",
    }
  - {
      ask: signal driven from two always blocks with different clocks,
      file: warnings,
      text: MULTIDRIVEN|multiple\s+.?always,
    }
  - { ask: case statement does not cover all values, file: warnings, text: CASEINCOMPLETE|no case item }
  - { ask: turn off a lint warning with a comment in the source, file: warnings|extensions, text: lint_off }
  - { ask: how do I dump waveforms in FST format, file: faq|verilator, text: trace-fst }
  - {
      ask: initialize variables to random values at startup,
      file: exe_|languages|verilator,
      text: rand\+reset|x-initial,
    }
  - { ask: set the random seed of a simulation, file: exe_sim|verilator, text: verilator\+seed }
  - { ask: run the model on several threads, file: verilating|verilator|simulating, text: --threads }
  - { ask: merge coverage data files, file: coverage|simulating, text: verilator_coverage|--write }
  - {
      ask: exclude a block of code from coverage,
      file: extensions|simulating|exe_verilator,
      text: coverage_(block_)?off,
    }
  - { ask: make an internal signal accessible from C++ or VPI, file: extensions|connecting|verilator|faq, text: public }
  - { ask: delays and event controls need which option, file: languages|warnings|verilator, text: --timing }
  - { ask: override a top-level parameter on the command line, file: verilator, text: -G<name>|-pvalue }
  - { ask: model did not converge error, file: warnings|exe_verilator, text: DIDNOTCONVERGE|converge }
  - { ask: loop unrolling limit, file: verilator|warnings|extensions, text: unroll-(count|stmts)|unroll_full }
  - { ask: why is a latch inferred in always_comb, file: warnings, text: \bLATCH\b }
  - { ask: import a C function with DPI example, file: connecting, text: import\s+.DPI-C }
  - {
      ask: speed up compilation with ccache,
      file: environment|verilating|faq|simulating|install,
      text: OBJCACHE|ccache,
    }
  - {
      ask: how to keep the run phase from ending,
      file: uvm_objection|uvm_phase|uvm_common_phases|uvm_sequence_base,
      text: objection,
    }
  - { ask: drain time after all objections are dropped, file: uvm_objection, text: drain.time }
  - { ask: uvm_config_db get, file: uvm_config_db, text: \bget\b }
  - {
      ask: replace one component type with another in the factory,
      file: uvm_factory|uvm_component|uvm_registry,
      text: type.override,
    }
  - {
      ask: driver gets the next transaction from the sequencer,
      file: uvm_sqr_ifs|uvm_sequencer|uvm_driver,
      text: get_next_item,
    }
  - { ask: set the global timeout of a test, file: uvm_root|uvm_cmdline|uvm_global, text: set_timeout|UVM_TIMEOUT }
  - { ask: choose the test from the command line, file: uvm_root|uvm_cmdline|uvm_global, text: UVM_TESTNAME }
  - { ask: stop the simulation after N errors, file: uvm_report|uvm_cmdline|uvm_root, text: quit.count }
  - {
      ask: demote an error message to a warning,
      file: uvm_report|uvm_cmdline,
      text: demot|severity_(id_)?override|set_severity,
    }
  - {
      ask: broadcast a transaction to all subscribers,
      file: uvm_analysis_port|uvm_tlm_ifs|uvm_subscriber,
      text: broadcast,
    }
  - { ask: two analysis imps in one scoreboard, file: uvm_tlm_defines, text: analysis_imp_decl }
  - { ask: read a register and compare it with the mirrored value, file: uvm_reg, text: \bmirror\b }
  - { ask: convert a register operation to a bus transaction, file: uvm_reg_adapter, text: reg2bus }
  - { ask: force an HDL signal by its path, file: uvm_hdl, text: uvm_hdl_force }
  - {
      ask: exclusive access to a sequencer with lock or grab,
      file: uvm_sequence_base|uvm_sequencer_base,
      text: \b(lock|grab)\b,
    }
  - { ask: sequencer arbitration modes, file: uvm_sequencer_base|uvm_object_globals, text: SEQ_ARB|set_arbitration }
  - { ask: print the component hierarchy, file: uvm_root, text: topology }
  - {
      ask: wait until several processes reach the same point,
      file: uvm_barrier,
      text: barrier|threshold|enough processes,
    }
  - { ask: is an agent active or passive, file: uvm_agent|uvm_object_globals, text: is_active|UVM_PASSIVE }
  - { ask: check the reset values of all registers, file: uvm_reg_hw_reset_seq, text: reset }
