#!/bin/sh
# The lab's `node`. airlab's own programs start from the snapshot that the Dockerfile makes, and any other as usual.
case ${1-} in
/opt/airlab/*) exec /opt/node/bin/node --snapshot-blob /opt/node/lib/start.blob "$@" ;;
*) exec /opt/node/bin/node "$@" ;;
esac
