# Part of user-tools.sh. Unpacks the archive $1 to $tree. Its first bytes say what it is, since a URL may not.
unpack() {
  local tools=/build/tools/usr raw=/build/source/.raw entries path
  mkdir -p $raw
  untar() { tar --extract --no-same-owner --directory=$raw; }
  case $(od -An -tx1 -N4 "$1" | tr -d ' ') in
    1f8b*) gzip -dc "$1" | untar ;;
    fd377a58) $tools/bin/busybox xzcat "$1" | untar ;;
    425a68*) $tools/bin/busybox bzcat "$1" | untar ;;
    28b52ffd) LD_LIBRARY_PATH=$tools/lib/$(uname -m)-linux-gnu $tools/bin/zstd -dc "$1" | untar ;;
    504b0304) $tools/bin/busybox unzip -q "$1" -d $raw && rm -rf $raw/__MACOSX ;;
    *)
      if [ "$(head -c 262 "$1" | tail -c 5 | tr -d '\0')" = ustar ]; then untar < "$1"
      elif [ "$kind" = library ] && [ -n "$lone_file" ] || is_program "$1"; then install -D "$1" "$raw/$lone_file"
      else false
      fi ;;
  esac || fail "The source of $title is empty, damaged, or of a kind that airlab does not unpack." \
    "Give a folder, a tar (plain, gz, xz, bz2 or zst), a zip, or one program."

  # Most archives wrap everything in one folder. It stays if lab.yaml's paths go through it.
  entries=($raw/*)
  if [ ${#entries[@]} = 1 ] && [ -d "${entries[0]}" ] && [ ! -L "${entries[0]}" ]; then
    raw=${entries[0]}
    for path in bin "${commands[@]}" "${files[@]}" "${folders[@]}"; do
      [ "${path%%/*}" != "${entries[0]##*/}" ] || raw=${entries[0]%/*}
    done
  fi
  mv "$raw" "$tree"
  for path in "${exclude[@]}"; do rm -rf -- "${tree:?}/$path"; done
}
