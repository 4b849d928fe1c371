# Installs the conda packages in /build/packages at the prefix $1, without what nobody runs.
set -eu
prefix=$1
mkdir -p "$prefix"
[ -n "$(ls /build/packages)" ] || exit 0
rmdir "$prefix"

{ echo @EXPLICIT; for package in /build/packages/*; do echo "file://$package"; done; } > /build/list.txt
/build/tools/bin/micromamba create --yes --quiet --offline --no-rc --no-pyc \
  --root-prefix /build/mamba --prefix "$prefix" --file /build/list.txt
rm -rf /build/mamba /build/packages

cd "$prefix"
# For images/workbench/manuals.sh.
mkdir -p /build/man
for folder in man/man1 share/man/man1; do [ ! -d $folder ] || cp -R $folder/. /build/man; done
rm -rf conda-meta man share/man share/info share/doc share/gtk-doc share/locale
find . -name __pycache__ -prune -exec rm -rf {} +
