# What goes into the lab. After a change, run `airlab setup`.
format: 1

# Tokens that the model sees. Sets both Ollama's num_ctx and OpenCode's limit.
context: 32768

# Where models run: cpu or nvidia. See docs/models.md.
# device: cpu

versions:
  verilator: 5.052
  icarus: 13
  opencode: 1.19.5
  ollama: 0.24.0

# More packages for the workbench.
packages:
  debian: [] # such as [make, python3]
  conda: [] # from conda-forge, such as [yosys] or [yosys=0.57]
  npm: [] # for your plugins, such as [yaml@2]
  pip: [] # wheels from PyPI, such as [cocotbext-axi]; cocotb is there already

# Tools and libraries of your own. See docs/tools.md.
# sukimasim: ../sukimasim
# libraries:
#   uvm: ../uvm-core

# Documents for `airlab lookup` and the agent, which travel in bundles. See docs/lookup.md.
# references: [../specs, ../uvm-core]

# A model server outside the lab, in place of the lab's own Ollama. See docs/relay.md.
# server:
#   url: http://127.0.0.1:11434
#   models: [qwen3-coder:30b]

# Further folders that the lab can read, and the most that it may use. See docs/running.md.
# mounts: [/proj/ip, ../pdk]
# limits: { memory: 16GB, cpus: 4 }

# .git/hooks and .git/config are read-only in the lab. See docs/approval.md.
# git: writable

# Overrides of the agent's permissions: allow or deny.
# permissions:
#   bash:
#     "git push *": deny
