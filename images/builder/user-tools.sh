# Installs each of lab.yaml's supplies in the folder $1, at its PREFIX.
# src/host/provision/supplies/context.ts writes the recipes.
set -eu -o pipefail
shopt -s nullglob dotglob
. /build/user-tools-unpack.sh
. /build/user-tools-check.sh
. /build/user-tools-sukimasim.sh

# airlab shows these two lines as the error and its remedy.
fail() {
  printf 'airlab-error: %s\nairlab-remedy: %s\n' "$1" "$2"
  exit 1
}

top_of() { (cd "$1" && echo * | cut -c 1-200); }

is_elf() { [ "$(head -c 4 "$1" | tr -d '\0')" = $'\x7fELF' ]; }
is_program() { [ -f "$1" ] && { is_elf "$1" || [ "$(head -c 2 "$1" | tr -d '\0')" = '#!' ]; }; }

# What the build leaves in PREFIX is installed. If it leaves nothing there, the tree in which it ran is.
run_build() {
  mkdir -p "$PREFIX"
  if [ -n "$build" ]; then
    (cd "$tree" && env HOME=/build/home PREFIX="$PREFIX" SOURCE_DATE_EPOCH=1735689600 CCACHE_DISABLE=1 \
      CC="$(echo /opt/sim/bin/*-linux-gnu-gcc)" CXX="$(echo /opt/sim/bin/*-linux-gnu-g++)" \
      "${variables[@]}" bash -e -o pipefail -c "$build" < /dev/null) ||
      fail "The build command of $title failed." \
        "It runs with no network. Add what it needs, such as cmake and ninja, to packages in lab.yaml."
  fi
  if [ -z "$(ls -A "$PREFIX")" ]; then rmdir "$PREFIX" && mv "$tree" "$PREFIX"; fi
  chmod -R u=rwX,go=rX,a-st "$PREFIX"
}

# UVM_HOME is the top of Accellera's tree at some sites, and its src folder at others.
find_uvm() {
  if [ -f "$tree/uvm_pkg.sv" ]; then mv "$tree" "$tree.src" && mkdir "$tree" && mv "$tree.src" "$tree/src"; fi
}

find_commands() {
  [ ${#commands[@]} = 0 ] || return 0
  local folder=. file
  [ ! -d bin ] || folder=bin
  for file in "$folder"/*; do
    if is_program "$file" && [[ $file != *.so && $file != *.so.* && $file != *.o ]]; then commands+=("$file"); fi
  done
  [ ${#commands[@]} != 0 ] || fail "There is no Linux program in the bin folder of $title, or at its top: $(top_of .)" \
    "List its programs under commands in lab.yaml, or give it a build command."
}

# A script, not a link, so that the program gets its variables and finds its own folder through $0.
add_launcher() {
  local command=${1##*/} taken
  # A tool may take the place of the editor, the compiler's short names and what pip brought.
  if taken=$(type -P -- "$command") && [[ ! $taken =~ ^/opt/(sim/short|pip)/|/nano$ ]]; then
    fail "$title has a command $command, and so has the workbench: $taken." "List only the others under commands in lab.yaml."
  fi
  # Zip files and Windows folders lose this.
  chmod a+x "$PREFIX/$1"
  {
    echo '#!/bin/bash'
    [ ${#variables[@]} = 0 ] || printf 'export %q\n' "${variables[@]}"
    printf 'exec %q "$@"\n' "$PREFIX/${1#./}"
  } > "/usr/local/bin/$command"
  chmod 755 "/usr/local/bin/$command"
  cp -p "/usr/local/bin/$command" /out/usr/local/bin/
}

umask 022
mkdir -p /build/home /opt/tools /opt/libraries /usr/local/bin /out/usr/local/bin /out/opt

for supply in "$1"/*; do
  . "$supply/recipe"
  tree=/build/source/$name
  unpack "$supply/archive"
  [ "$kind" != sukimasim ] || plan_sukimasim
  [ "${files[0]:-}" != src/uvm_pkg.sv ] || find_uvm
  run_build
  cd "$PREFIX"
  case $kind in
    sukimasim) settle_sukimasim ;;
    tool) find_commands ;;
    library) cp "$supply/library.json" "$PREFIX.json" ;;
  esac
  check_paths
  check_programs
  for command in "${commands[@]}"; do add_launcher "$command"; done
  cd /
  rm -rf "$supply" /build/source
done
