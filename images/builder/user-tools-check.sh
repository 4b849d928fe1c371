# Part of user-tools.sh. Finds, in the current folder, what would otherwise fail only on the offline machine.
check_paths() {
  local path remedy="Correct the path in lab.yaml, with its capitals. At the top there is: $(top_of .)"
  for path in "${commands[@]}" "${files[@]}"; do [ -f "$path" ] || fail "There is no file $path in $title." "$remedy"; done
  for path in "${folders[@]}"; do [ -d "$path" ] || fail "There is no folder $path in $title." "$remedy"; done
}

processor_of() { od -An -tx1 -j18 -N2 "$1"; }
is_native() { [ "$(processor_of "$1")" = "$(processor_of /bin/sh)" ]; }

# What the loader cannot find for a file, a line each: a library's name, or a version of one.
missing_for() {
  { env "${variables[@]}" ldd "$PREFIX/$1" 2>&1 || true; } |
    sed -n -e 's/^\s*\(\S*\) => not found$/\1/p' -e "s/.*version \`\(.*\)' not found.*/\1/p" | sort -u
}

check_programs() {
  local file library problems=()
  for file in "${commands[@]}"; do
    if is_elf "$file"; then
      is_native "$file" || fail "$file in $title is for another processor." "Supply its build for Linux $(uname -m)."
      for library in $(missing_for "$file"); do problems+=("${file#./} needs $library"); done
    elif ! is_program "$file"; then
      fail "$file in $title is neither a Linux program nor a script with a #! line." "Supply its build for Linux $(uname -m)."
    elif [[ $(head -n 1 "$file" | tr -d '\0') == *$'\r' ]]; then
      fail "$file in $title has Windows line ends, so it cannot start." "Save it with LF line ends."
    fi
  done
  # A helper or a plugin may be told where the tool's own libraries are by the program that starts it.
  while IFS= read -r -d '' file; do
    is_elf "$file" && is_native "$file" || continue
    for library in $(missing_for "$file"); do
      [ -n "$(find . -name "$library" -print -quit)" ] || problems+=("$file needs $library")
    done
  done < <(find . -type f \( -perm -u+x -o -name '*.so' -o -name '*.so.*' \) -printf '%P\0')
  [ ${#problems[@]} = 0 ] ||
    fail "Shared libraries are missing for $title: $(printf '%s\n' "${problems[@]}" | sort -u | sed -n 1,8p | paste -sd ';' | sed 's/;/; /g')." \
      "Add their Debian packages to lab.yaml, set LD_LIBRARY_PATH under env for those that it carries, or exclude the file."
}
