# The simulators' manuals, for `airlab lookup`.
set -eu
out=/opt/manuals
mkdir -p $out /build/unpacked
# A lock may have none.
[ -n "$(ls /build/manuals)" ] || exit 0
for package in /build/manuals/*.deb; do dpkg-deb -x "$package" /build/unpacked; done

# Only Debian packages Verilator's guide. It may be of an older Verilator than the lab's, so its folder says which.
doc=/build/unpacked/usr/share/doc/verilator
guide=$out/verilator-$(dpkg-deb -f /build/manuals/verilator_*.deb Version | cut -d- -f1)-guide
mkdir "$guide"
cp $doc/html/*.html $doc/copyright "$guide"
# Lists of names and of changes would crowd out the explanations.
(cd "$guide" && rm -f changes.html contributors.html index.html genindex.html search.html executables.html)

for name in verilator verilator_coverage iverilog vvp; do
  [ -f /build/man/$name.1 ] || continue
  /build/unpacked/usr/bin/mandoc -T utf8 -I os= -O width=110 /build/man/$name.1 > /build/page
  sed 's/.\x08//g' /build/page > $out/$name.txt
done
