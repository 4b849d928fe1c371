#!/bin/sh
# Compiles Verilator's run-time library once, into the image, so that a check compiles only the design; and confine.c.
# The judge uses these objects if `stamp` names its own Verilator and flags (src/workbench/judge/simulators/verilator/toolchain.ts).
set -eu
PATH=/opt/sim/bin:$PATH
FLAGS="-std=gnu++20 -fcoroutines -faligned-new -fcf-protection=none -w -DVERILATOR=1 -DVM_TIMING=1"

include=$(verilator_bin --getenv VERILATOR_ROOT)/include
cxx=$(sed -n 's/^CXX = //p' "$include/verilated.mk")
out=${1:-$(dirname "$0")}/runtime
mkdir -p "$out"
$cxx -x c -O1 -s -Wl,--as-needed "$(dirname "$0")/confine.c" -o "$out/../confine"
cd "$out"

# Only the hot parts are worth the time that optimising takes.
printf '%s\n' "-O1 verilated" "-O0 verilated_random" "-O1 verilated_timing" "-O0 verilated_threads" \
  "-O0 verilated_vcd_c" "-O0 verilated_cov" "-O0 verilated_dpi" |
  xargs -P 2 -L 1 sh -c "$cxx $FLAGS -I$include -I$include/vltstd \$0 -frandom-seed=\$1 -c $include/\$1.cpp -o \$1.o"
printf '%s\n%s\n' "$(verilator_bin --version)" "$FLAGS" >stamp
chmod -R a+rX ..
