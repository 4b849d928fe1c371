# Removes the parts of the simulators' environment that no simulation uses, and fits the rest to the image.
set -eu
cd /opt/sim
sysroot=$(uname -m)-conda-linux-gnu/sysroot

rm -rf $sysroot/usr/lib64/locale $sysroot/usr/lib64/gconv $sysroot/usr/share $sysroot/usr/bin $sysroot/usr/sbin $sysroot/sbin
# Objective-C, link-time optimisation, sanitizers and static C++ libraries.
rm -f libexec/gcc/*/*/cc1obj libexec/gcc/*/*/cc1objplus libexec/gcc/*/*/lto1 bin/*lto-dump
rm -f lib/lib*san.* lib/gcc/*/*/lib*san* lib/gcc/*/*/libstdc++.a lib/gcc/*/*/libstdc++exp.a lib/gcc/*/*/libstdc++fs.a
rm -rf lib/gcc/*/*/plugin
# z3 is run as a program, which does not use its library.
rm -rf lib/libz3* lib/python3*/site-packages/z3* include/z3*
# pip installs the locked wheels, and stays out of the image.
mkdir /build/installer
find lib -maxdepth 3 -path '*/site-packages/pip' -prune -exec mv {} /build/installer/ \;
# Perl is here for Verilator's scripts.
rm -rf lib/python3*/idlelib lib/python3*/tkinter lib/python3*/ensurepip lib/python3*/pydoc_data lib/python3*/site-packages/pip* \
  lib/python3*/lib-dynload/_test* lib/python3*/lib-dynload/_tkinter* include/python3* bin/pip* bin/idle* \
  lib/tcl8* lib/tk8* lib/libtcl* lib/libtk* bin/tclsh* bin/wish* lib/perl5/core_perl/pod share/terminfo lib/terminfo
# These would hide Debian's, which know where Debian's terminal descriptions are.
rm -f bin/clear bin/reset bin/tput bin/tset bin/infocmp bin/tic bin/toe bin/tabs

# Debugging information. strip runs from a copy, since it cannot rewrite itself.
cp "bin/$(uname -m)-conda-linux-gnu-strip" bin/strip-copy
for file in bin/python3.*[0-9] lib/python3*/lib-dynload/*.so lib/libstdc++.so.6.* lib/gcc/*/*/libstdc++.so.6.*; do
  [ -L "$file" ] || bin/strip-copy --strip-debug "$file"
done
rm bin/strip-copy
find . -xtype l -delete

# FST needs the headers of lz4 and zlib, and this compiler looks for them only in an activated environment.
echo 'CPPFLAGS += -idirafter /opt/sim/include' >> share/verilator/include/verilated.mk

# The compiler has only its long names, and makefiles use the short ones. They come last on PATH, after lab.yaml's own.
mkdir short
for program in cc c++ gcc g++ cpp ar as ld nm objcopy objdump ranlib readelf strip; do
  ln -s "../bin/$(uname -m)-conda-linux-gnu-$program" "short/$program"
done

# This is the lab's one Python. It finds what pip, conda and Debian added, in that order.
python=$(basename "$(readlink -f bin/python3)")
for folder in /opt/pip/lib/$python/site-packages /opt/extra/lib/$python/site-packages /usr/lib/python3/dist-packages; do
  echo "import site; site.addsitedir('$folder')"
done > "lib/$python/site-packages/airlab.pth"
rm -rf "lib/$python/test" "lib/$python/turtledemo"
sh /build/python.sh "/opt/sim/lib/$python"
