# Makes lab.yaml's conda packages use the lab's one Python, if theirs is of the same version.
set -eu
own=$(basename "$(readlink -f /opt/sim/bin/python3)")
[ -e "/opt/extra/bin/$own" ] || exit 0

for name in python python3 "$own"; do ln -sf "/opt/sim/bin/$own" "/opt/extra/bin/$name"; done
sh /build/python.sh "/opt/extra/lib/$own/site-packages"
