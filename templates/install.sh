#!/bin/sh
# Installs the airlab bundle in this folder: sh install.sh --trust KEY.pub
# It needs only sh and coreutils. It checks, then unpacks Node and airlab, and runs `airlab install` with its flags.
set -eu
since=@SINCE@
bundle=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd -P)
home=${AIRLAB_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/airlab}
mend='Run the same `airlab bundle` again where it was made. It rewrites only what is missing or damaged.'

trust='' unsigned='' json='' help='' prefix='' previous=''
for argument in "$@"; do
  case $previous in --trust) trust=$argument ;; --system) prefix=$argument ;; esac
  case $argument in
    --trust=*) trust=${argument#--trust=} ;;
    --system=*) prefix=${argument#--system=} ;;
    --allow-unsigned) unsigned=yes ;;
    --json) json=yes ;;
    -h | --help) help=yes ;;
  esac
  previous=$argument
done
if [ -n "$prefix" ]; then
  home=$prefix/lib/airlab
  umask 022
fi

# fail EXIT_CODE MESSAGE REMEDY. Neither text holds a quote or anything that the user typed.
fail() {
  printf 'airlab: %s\n%s\n' "$2" "$3" >&2
  [ -z "$json" ] || printf '{"error":{"message":"%s","remedy":"%s"}}\n' "$2" "$3"
  exit "$1"
}

if [ -n "$help" ]; then
  printf '%s\n' 'Usage: sh install.sh [options]' \
    '  --trust <pub>        the public key of whoever made the bundle (default: the one given last time)' \
    '  --allow-unsigned     install without knowing who made the bundle' \
    '  --allow-older        install over a newer version' \
    '  --allow-low-memory   install though a model may not fit in memory' \
    '  --system <prefix>    install once for all users, under this folder' \
    '  --bin-dir <dir>      where to put the airlab command (default: ~/.local/bin, or bin in the prefix)' \
    '  --json               print one JSON document'
  exit
fi

# An update carries no Node. The airlab that is installed checks it and installs it.
if [ -n "$since" ]; then
  [ -x "$home/installed/current/bin/airlab" ] ||
    fail 3 "This bundle is an update, and its base is missing: version $since, with its images, Node and engine." \
      "Install the full bundle first. If it is installed elsewhere, set AIRLAB_HOME or add --system."
  exec "$home/installed/current/bin/airlab" install "$bundle" "$@"
fi

# Sets $found to the entry of the folder $1 that is named $2 in any letter case.
find_in() {
  found=$1/$2
  [ ! -e "$found" ] || return 0
  for entry in "$1"/*; do
    [ "$(printf %s "${entry##*/}" | tr A-Z a-z)" != "$(printf %s "$2" | tr A-Z a-z)" ] || found=$entry
  done
  [ -e "$found" ]
}
hash_of() { sha256sum < "$1" | cut -c 1-64; }

{ [ -n "$prefix" ] || (umask 077 && mkdir -p -- "$home"); } && mkdir -p -- "$home/installed" && [ -w "$home/installed" ] ||
  fail 3 "The folder for the installation cannot be made." "Set AIRLAB_HOME to a folder that you may write. For --system, use sudo."
for old in "$home/installed"/bootstrap.*; do
  [ -d "/proc/${old##*.}" ] || rm -rf "$old"
done
work=$(cd -- "$home/installed" && pwd -P)/bootstrap.$$
trap 'rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
rm -rf "$work"
full() { fail 3 "The disk is full." "Free some space, or set AIRLAB_HOME to a folder on a larger disk, and run this again."; }
mkdir -m 700 "$work" || full

# Copies the file $2 of the bundle's folder $1 to $work/$3, so that what is checked is what is used.
fetch() {
  found=$bundle
  { [ -z "$1" ] || find_in "$bundle" "$1"; } && find_in "$found" "$2" || fail 1 "${1:+$1/}$2 is missing." "$mend"
  [ -f "$found" ] && [ ! -L "$found" ] || fail 1 "${1:+$1/}$2 is a link, or not a plain file." "$mend"
  cat "$found" > "$work/$3" || { cat "$found" > /dev/null || fail 1 "${1:+$1/}$2 is damaged: it cannot be read." "$mend"; full; }
}

fetch '' SHA256SUMS sums
fetch audit SHA256SUMS audit-sums
[ -n "$trust" ] || [ ! -f "$home/installed/trusted.pub" ] || trust=$home/installed/trusted.pub
if ! find_in "$bundle" SHA256SUMS.sig; then
  [ -n "$unsigned" ] || fail 1 "The bundle is not signed." "Have it made with --sign, or add --allow-unsigned."
elif [ -z "$trust" ]; then
  [ -n "$unsigned" ] || fail 2 "There is no trusted key to check the signature with." \
    "Add --trust KEY.pub, with a key that did not come on this stick, or add --allow-unsigned."
else
  [ -r "$trust" ] && [ ! -d "$trust" ] || fail 2 "The file of the trusted key cannot be read." "Check --trust."
  case $(readlink -f -- "$trust") in "$bundle"/*)
    fail 2 "The trusted key lies in the bundle, so whoever changed the bundle could have changed it too." \
      "Give --trust a copy of the key that reached this machine in another way." ;;
  esac
  # Without a byte order mark and carriage returns, and with or without a name before the key.
  { tr -d '\357\273\277\r' < "$trust"; echo; } | while read -r first second third _; do
    case $first in
      \#*) ;;
      *) case $second in AAAA*) echo "airlab $first $second" ;; *) case $third in AAAA*) echo "airlab $second $third" ;; esac ;; esac ;;
    esac
  done > "$work/signers"
  [ -s "$work/signers" ] || fail 2 "The file given to --trust holds no public key." 'Give the .pub file that `airlab keygen` wrote.'
  fetch '' SHA256SUMS.sig signature
  said=$(cat "$work/sums" "$work/audit-sums" |
    ssh-keygen -Y verify -f "$work/signers" -I airlab -n airlab-bundle -s "$work/signature" 2>&1) && status=0 || status=$?
  case $status:$said in
    0:*) ;;
    127:* | *"No user exists for uid"* | *"option -- Y"*)
      echo "note: This machine has no ssh-keygen that checks signatures, so the bundle's own code does it. See README.txt." >&2 ;;
    *) fail 1 "The bundle is refused: SHA256SUMS.sig is not a signature by the trusted key, or SHA256SUMS is damaged." \
      "Do not install it. Check that --trust names the public key of whoever made it, or have it signed again." ;;
  esac
fi

# The list vouches for this script, and this script names the hash of each part that it takes.
case $(cat "$work/sums") in
  *"$(hash_of "$0")  install.sh"*) ;;
  *) fail 1 "install.sh is damaged: it does not have the hash that SHA256SUMS lists." "$mend" ;;
esac

[ "$(uname -s) $(uname -m)" = "Linux @MACHINE@" ] ||
  fail 3 "Architecture: this bundle is for Linux @MACHINE@, and this machine is $(uname -s) $(uname -m)." "Install it on such a machine, or set platform in lab.yaml and bundle again."

take() {
  fetch parts "$2" part
  [ "$(hash_of "$work/part")" = "$2" ] || fail 1 "parts/$2 is damaged: it is truncated, or does not match its hash." "$mend"
  mkdir -p "$work/${1%/*}" || full
}
runs() {
  chmod +x "$work/runtime/bin/$1"
  "$work/runtime/bin/$1" --version > /dev/null ||
    fail 3 "The bundled $1 does not run on this machine." "It needs glibc 2.28, and AIRLAB_HOME on a disk that is not mounted noexec."
}
copy() {
  take "$@"
  cat "$work/part" >> "$work/$1" || full
}
unpack() {
  take "$@"
  runs zstd
  "$work/runtime/bin/zstd" -q -d -c "$work/part" | head -c "$3" >> "$work/$1" || full
}

echo "Unpacking the installer" >&2
@FILES@
rm -f "$work/part"
runs node

# Node takes this process over, so that signals reach it, and removes its own copy as it ends.
cat > "$work/start.mjs" << 'END'
import { spawnSync } from "node:child_process";
// On NFS, a program that runs cannot be removed. rm then leaves an empty folder, and Node's rmSync tries for ever.
process.on("exit", () => spawnSync("rm", ["-rf", import.meta.dirname], { stdio: "ignore" }));
await import("./airlab/dist/cli.mjs");
END
exec "$work/runtime/bin/node" "$work/start.mjs" install "$bundle" "$@"
