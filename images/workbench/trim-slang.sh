# Keeps slang, the Python packages of the language server and of lookup, and the libraries that they need beyond Debian's own.
set -eu
cd /opt/slang
# A lock may have no slang.
[ -e bin/slang ] || exit 0

# They run on the simulators' Python. Their libraries are found from where they lie.
for package in lib/python3.*/site-packages/pyslang* lib/python3.*/site-packages/pypdfium2*; do
  [ ! -e "$package" ] || [ "$package" != "$(realpath --relative-to=. "$package")" ] || cp -a --parents "$package" /build
done
find . -mindepth 1 -maxdepth 1 ! -name bin ! -name lib -exec rm -rf {} +
find bin -mindepth 1 ! -name slang -delete
find lib -mindepth 1 -maxdepth 1 ! -name 'libsvlang.so*' ! -name 'libfmt.so*' ! -name 'libmimalloc.so*' -exec rm -rf {} +
bin/slang --version

[ -d /build/lib ] || exit 0
cp -a /build/lib .
ln -s lib/python3.*/site-packages python
sh /build/python.sh lib
PYTHONPATH=/opt/slang/python /opt/sim/bin/python3 -B -c 'import pyslang, pypdfium2'
