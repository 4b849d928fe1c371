# Keeps slang and the libraries that it needs beyond Debian's own.
set -eu
cd /opt/slang
# A lock may have no slang.
[ -e bin/slang ] || exit 0

find . -mindepth 1 -maxdepth 1 ! -name bin ! -name lib -exec rm -rf {} +
find bin -mindepth 1 ! -name slang -delete
find lib -mindepth 1 -maxdepth 1 ! -name 'libsvlang.so*' ! -name 'libfmt.so*' ! -name 'libmimalloc.so*' -exec rm -rf {} +
bin/slang --version
