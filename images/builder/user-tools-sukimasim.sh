# Part of user-tools.sh. SUKIMASIM_HOME is PREFIX, and the program lies one folder below it.
programs_of_sukimasim() {
  local file
  for file in "$1"/{bin,build}/sukimasim "$1"/*/sukimasim; do if is_program "$file"; then echo "${file#"$1"/}"; fi; done
}

# Decides what the one line in lab.yaml points at: a build folder, a tree that holds one, or sources.
plan_sukimasim() {
  [ -z "$build" ] || return 0
  if is_program "$tree/sukimasim"; then
    mv "$tree" "$tree.build" && mkdir "$tree" && mv "$tree.build" "$tree/build"
  elif [ -z "$(programs_of_sukimasim "$tree")" ]; then
    [ -f "$tree/CMakeLists.txt" ] || fail "The source of sukimasim has neither its Linux program nor a CMakeLists.txt: $(top_of "$tree")" \
      "Point sukimasim in lab.yaml at its build or its source tree."
    type -P cmake ninja > /dev/null || fail "sukimasim is a source tree, and building it needs cmake and ninja." \
      "Add them to lab.yaml, as conda: [cmake, ninja] under packages."
    # A build folder of the user's machine would name that machine's paths.
    build='rm -rf build && cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON
      cmake --build build'
  fi
}

settle_sukimasim() {
  local program dpi
  program=$(programs_of_sukimasim . | sed -n 1p)
  [ -n "$program" ] || fail "The build of sukimasim left no program named sukimasim." \
    "Have its build command leave it in \$PREFIX/bin or in ./build."
  # The build's own leftovers are larger than what it made.
  find . -type d -name CMakeFiles -prune -exec rm -rf {} +
  find . -type f \( -name '*.o' -o -name '*.a' -o -name '.ninja_*' \) -delete
  dpi=$({ find "./${program%/*}" -name libuvm_dpi.so | sort; find . -name libuvm_dpi.so | sort; } | sed -n 1p)
  [ -n "$dpi" ] || fail "sukimasim comes without libuvm_dpi.so, its DPI library." \
    "Point sukimasim in lab.yaml at the folder that holds both, not at the program."
  [ -e libuvm_dpi.so ] || ln -s "${dpi#./}" libuvm_dpi.so
  commands=("$program")
  # A build that was copied here looks for its own libraries where it was made.
  variables=("SUKIMASIM_HOME=$PREFIX" "LD_LIBRARY_PATH=$PREFIX/${program%/*}:$PREFIX/${program%/*}/lib:$PREFIX/lib" "${variables[@]}")
}
