# Makes Debian's base from its packages, starting with nothing but busybox, and leaves it in /out.
set -eu -o pipefail
busybox=/seed/usr/bin/busybox

# base-files comes first: it makes /bin and /lib links into /usr.
for package in /build/packages/base-files_*.deb /build/packages/*.deb; do
  $busybox ar -p "$package" data.tar.xz | $busybox tar -x -J -o -C /
done
$busybox mkdir /build/tools
for package in /build/builder/*fakeroot*.deb; do
  $busybox ar -p "$package" data.tar.xz | $busybox tar -x -J -o -C /build/tools
done

export PATH=/usr/sbin:/usr/bin
ln -s mawk /usr/bin/awk
mkdir -p /var/lib/dpkg/info /var/lib/dpkg/updates
touch /var/lib/dpkg/status
cp /usr/share/base-passwd/passwd.master /etc/passwd
cp /usr/share/base-passwd/group.master /etc/group
cat > /etc/dpkg/dpkg.cfg.d/airlab <<'END'
force-unsafe-io
path-exclude /usr/share/doc/*
path-include /usr/share/doc/*/copyright
path-exclude /usr/share/man/*
path-exclude /usr/share/info/*
path-exclude /usr/share/locale/*
path-exclude /usr/share/lintian/*
END
rm -rf /usr/share/doc/* /usr/share/man/* /usr/share/info/* /usr/share/locale/* /usr/share/lintian/*
exec /usr/bin/sh /build/debian.sh --all
