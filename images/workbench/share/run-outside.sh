#!/bin/sh
# Runs a task that `airlab check --emit` handed off, and leaves the logs in results/SIMULATOR.
#
#   sh run.sh dsim | vcs | xcelium | questa | verilator | icarus
#
# It gives no verdict. Carry the results folder back, and type `airlab check --results FOLDER` beside the task.
# Change nothing in this folder, or the results are refused. These variables are for what a site must add:
#
#   AIRLAB_COMPILE_FLAGS   more options and files for the compiler, such as encrypted IP, by their full paths
#   AIRLAB_RUN_FLAGS       more options for each run
#   AIRLAB_GRACE           seconds that a run may take beyond the task's timeout, to start and get a licence
#   CC, CXX, TMPDIR        as usual
set -u
fail() {
  printf 'run.sh: %s\n' "$1" >&2
  exit 2
}
cd "$(dirname "$0")" || exit 2
here=$PWD
simulator=$(printf %s "${1:-}" | tr A-Z a-z)
[ -f "plans/$simulator.sh" ] || fail "Name one of these simulators: $(ls plans | sed -n 's/\.sh$//p' | xargs)"
case $simulator in
  xcelium) program=xrun ;;
  questa) program=vsim ;;
  icarus) program=iverilog ;;
  *) program=$simulator ;;
esac
case $simulator in
  verilator | icarus) grace=${AIRLAB_GRACE:-0} ;;
  *) grace=${AIRLAB_GRACE:-600} ;;
esac
for each in $program sha256sum timeout; do
  command -v $each > /dev/null || fail "$each is not on PATH."
done
sha256sum --check --quiet "plans/$simulator.sha256" >&2 || fail "These files have changed since they were emitted. Emit the task again."
seal=$(sha256sum < "plans/$simulator.sha256" | cut -c 1-64)
compile_flags=${AIRLAB_COMPILE_FLAGS:-}
run_flags=${AIRLAB_RUN_FLAGS:-}

# Simulators and make stumble over a space in a path, and this folder may have one.
work=$(mktemp -d) || exit 2
trap 'cd /; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM HUP
results=$here/results/$simulator
{ rm -rf "$results" && mkdir -p "$results" && cp handoff.json "$results"; } || fail "$results cannot be written."

# logged NAME COMMAND...
logged() {
  log=$results/$1.log
  printf '%s: %s\n' "$simulator" "$1" >&2
  { printf 'airlab-log %s %s %s ' "$seal" "$simulator" "$1" && echo $compile_flags $run_flags; } > "$log"
  shift
  ("$@") < /dev/null >> "$log" 2>&1
  status=$?
  printf '\nairlab-exit %d\n' $status >> "$log" || exit 2
  return $status
}

# Each run gets a clean copy of the task's files.
folders() {
  cwd=$1
  mkdir "$work/clean"
  for each in files libraries; do [ ! -d $each ] || cp -R $each "$work/clean"; done
  for each; do mkdir -p "$work/clean/$each"; done
}

# ---- C, for DPI

headers() {
  case $simulator in
    verilator) echo "-std=gnu++17 -I$built/obj -I$(verilator --getenv VERILATOR_ROOT)/include -I$(verilator --getenv VERILATOR_ROOT)/include/vltstd" ;;
    xcelium) echo "-I$(xmroot)/tools/include" ;;
    *) echo "-I$(dirname "$(readlink -f "$(command -v $program)")")/../include" ;;
  esac
}
# foreign c|c++ FILE FLAG...
foreign() {
  language=$1 file=$2 count=$((count + 1))
  shift 2
  if [ "$language" = c ]; then compiler="${CC:-cc} $(headers | sed 's/-std=[^ ]*/-std=gnu17/')"; else compiler="${CXX:-c++} -fpermissive $(headers)"; fi
  (cd "$work/clean" && $compiler -x "$language" -w -O1 -fPIC "$@" -c "$file" -o "$built/c/$count.o")
}
prebuilt() {
  count=$((count + 1))
  cp "$work/clean/$1" "$built/c/z$count.${1##*.}"
}
objects() {
  count=0
  mkdir "$built/c" && build_c
}
shared_c() {
  [ -z "$has_c" ] || { objects && ${CXX:-c++} -shared -o dpi.so "$built"/c/* $link_flags; }
}

# ---- the simulators

compile_dsim() { dsim -genimage sim -work work -top "$top" -timescale "$timescale" ${has_c:+"+acc"} -f files.f "$@" && shared_c; }
run_dsim() { limited dsim -work "$built/work" -image sim -sv_seed "$seed" ${has_c:+-sv_lib "$built/dpi.so"} "$@"; }

compile_vcs() {
  vcs -full64 -sverilog -assert svaext -top "$top" -timescale="$timescale" ${has_c:+-debug_access+all} -o simv -f files.f "$@" && shared_c
}
run_vcs() { limited "$built/simv" +ntb_random_seed="$seed" ${has_c:+-sv_lib "$built/dpi"} "$@"; }

compile_xcelium() {
  xrun -64bit -sv -elaborate -xmlibdirname "$built/xcelium.d" -top "$top" -timescale "$timescale" ${has_c:+-access +rwc} -f files.f "$@" && shared_c
}
run_xcelium() { limited xrun -64bit -R -xmlibdirname "$built/xcelium.d" -svseed "$seed" ${has_c:+-sv_lib "$built/dpi.so"} "$@"; }

# Without -cuname, Questa passes over a bind that is outside every module.
compile_questa() { vlib work && vlog -64 -sv -mfcu -cuname airlab_unit -timescale "$timescale" -f files.f "$@" && shared_c; }
run_questa() {
  limited vsim -64 -c -lib "$built/work" -sv_seed "$seed" -solvefaildebug ${has_c:+-voptargs=+acc -sv_lib "$built/dpi"} \
    -do 'onbreak {quit -f -code 1}; run -all; quit -f' "$top" "$@"
}

compile_verilator() {
  verilator --cc --exe --main --timing --assert --coverage-user --x-initial unique -Wno-fatal ${has_c:+--vpi} \
    --output-groups "$(nproc)" --prefix Vsim --Mdir obj --top "$top" --timescale "$timescale" "$@" -f files.f || return
  if [ -n "$has_c" ]; then
    for each in top "$top"; do echo '#include "Vsim__Dpi.h"' > "obj/V${each}__Dpi.h"; done
    objects || return
  fi
  # The model is an archive, so C that calls into it must come before it, and an archive that it calls into after it.
  make -s -C obj -f Vsim.mk -j "$(nproc)" USER_LDFLAGS="${has_c:+$(find "$built/c" -name '*.o' | xargs)}" \
    USER_LDLIBS="${has_c:+$(find "$built/c" -type f ! -name '*.o' | xargs) $link_flags}"
}
run_verilator() {
  case $powerup in one) reset=1 ;; random) reset=2 ;; *) reset=0 ;; esac
  limited "$built/obj/Vsim" +verilator+quiet +verilator+error+limit+2000000000 +verilator+seed+"$seed" +verilator+rand+reset+$reset "$@"
}

compile_icarus() { echo "+timescale+$timescale" > options.f && iverilog -g2012 -s "$top" -o sim.vvp -f options.f "$@" -f files.f; }
run_icarus() { limited vvp -n "$built/sim.vvp" -none "$@"; }

# ---- the steps of a plan

# build NAME TOP TIMESCALE FLAG...
build() {
  name=$1 top=$2 timescale=$3 built=$work/$1
  shift 3
  rm -rf "$built" && cp -R "$here/sources/$name" "$built" && cd "$built" || exit 2
  logged "build.$name" "compile_$simulator" "$@" $compile_flags || built=
}
# The task's variables, for one run.
with() { variables=$(for each; do printf "'%s' " "$(printf %s "$each" | sed "s/'/'\\\\''/g")"; done); }
limited() { eval "timeout -k 10 $((seconds + grace)) env ${variables:-}" '"$@"'; }
# run NAME SEED POWERUP SECONDS PLUSARG...
run() {
  [ -n "$built" ] || return 0
  name=$1 seed=$2 powerup=$3 seconds=$4
  shift 4
  cd "$work" && rm -rf run && cp -R clean run && cd "run/$cwd" || exit 2
  logged "$name" "run_$simulator" $run_flags "$@"
}

. "./plans/$simulator.sh"
printf 'The logs are in %s. For the verdict, type `airlab check --results FOLDER` beside the task.\n' "$results" >&2
