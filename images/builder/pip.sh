# Installs the wheels in /build/packages at /opt/pip.
set -eu
mkdir -p /opt/pip
[ -n "$(ls /build/packages)" ] || exit 0

PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=/build/installer /opt/sim/bin/python3 -m pip install --quiet --isolated --no-index --no-deps \
  --no-compile --no-cache-dir --no-warn-script-location --root-user-action=ignore --ignore-installed \
  --prefix /opt/pip /build/packages/*.whl
# It names the folder that the wheel came from.
rm -f /opt/pip/lib/python3*/site-packages/*.dist-info/direct_url.json
# Nine tenths of cocotb's libraries is debugging information.
find /opt/pip -path '*/site-packages/cocotb/*' \( -name '*.so' -o -name '*.vpl' \) -exec /opt/sim/short/strip --strip-debug {} +
sh /build/python.sh /opt/pip/lib
