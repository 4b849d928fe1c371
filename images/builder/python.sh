# Compiles the Python under $@. An image is read-only, so what is not compiled here is compiled at every start.
# Its files all get one time, so the bytecode must not go by time.
set -eu
PYTHONHASHSEED=0 /opt/sim/bin/python3 -m compileall -qq -f --invalidation-mode unchecked-hash "$@" || true
