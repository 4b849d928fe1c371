# Unpacks the programs that only the build needs into /build/tools, where no image picks them up.
set -eu
for package in /build/builder/*.deb; do dpkg-deb -x "$package" /build/tools; done
cd /build/tools
export PATH="$PATH:$PWD/usr/bin" LD_LIBRARY_PATH="$PWD/usr/lib/$(uname -m)-linux-gnu"
for archive in /build/micromamba/micromamba-*; do
  case "$archive" in
    *.conda) busybox unzip -p "$archive" 'pkg-*' | zstd -d | tar x bin/micromamba ;;
    *) busybox bzcat "$archive" | tar x bin/micromamba ;;
  esac
done
