# Installs /build/packages/*.deb, and copies what that changed to /out. With --all, copies the whole system.
set -eu
touch /build/before
sleep 0.05

# Under fakeroot, dpkg's changes of owner do nothing. Every file stays root's, on any engine.
tools=/build/tools/usr
install() {
  SOURCE_DATE_EPOCH=1735689600 DEBIAN_FRONTEND=noninteractive FAKEROOTDONTTRYCHOWN=1 sh $tools/bin/fakeroot-sysv \
    --lib "$(echo $tools/lib/*/libfakeroot/libfakeroot-sysv.so)" --faked $tools/bin/faked-sysv -- dpkg "$@"
}
# Packages come in alphabetical order, so dependencies hold only once all are unpacked.
install --force-depends --force-confnew --unpack /build/packages/*.deb > /build/log 2>&1 || { tail -n 20 /build/log; exit 1; }
install --force-confnew --configure --pending

if [ "${1:-}" = --all ]; then newer=""; else newer="-cnewer /build/before"; fi
mkdir -p /out
cd /
# Logs and caches differ from run to run. The engine supplies the three files under /etc.
find . -xdev \( -path ./build -o -path ./seed -o -path ./out -o -path ./proc -o -path ./sys -o -path ./dev \
  -o -path './run/*' -o -path './tmp/*' -o -path './var/log/*' -o -path './var/cache/*' -o -path ./.dockerenv \
  -o -path ./etc/hosts -o -path ./etc/hostname -o -path ./etc/resolv.conf -o -path ./etc/mtab \) -prune \
  -o ! -name '*-old' $newer -print0 | tar --create --null --no-recursion --files-from=- | tar --extract --same-permissions --no-same-owner --directory=/out
find /out -type f -perm /6000 -exec chmod ug-s {} +
