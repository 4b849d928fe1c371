#!/bin/sh
# Trims Node, and makes its start-up snapshot. conda-forge's build has none, and compiles its own modules at each start.
set -eu
cd /opt/node
rm -rf include lib/node_modules lib/icu share sbin ssl
find bin -mindepth 1 ! -name node -delete

# With --predictable, only the process id would differ between two builds. Node sets it, and its seeds, at each start.
echo 'delete process.pid;' >/build/start.js
env -i ./bin/node --predictable --snapshot-blob lib/start.blob --build-snapshot /build/start.js
chmod 644 lib/start.blob
./bin/node --snapshot-blob lib/start.blob --print process.version

mkdir -p /out/opt
mv /opt/node /out/opt/
install -D -m 755 /build/run-node.sh /out/opt/airlab/bin/node
