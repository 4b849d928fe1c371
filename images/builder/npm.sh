# Unpacks the npm packages in /build/packages, as its `layout` says, and runs none of their scripts.
set -eu
mkdir -p /opt/npm/node_modules/.bin /out/opt
cd /opt/npm
while read -r kind from to; do
  mkdir -p "$(dirname "$to")"
  case "$kind" in
    unpack) mkdir -p "$to" && tar --extract --no-same-owner --strip-components=1 --directory "$to" --file "/build/packages/$from" ;;
    link) if [ -f "$from" ]; then chmod +x "$from" && ln -sf "/opt/npm/$from" "$to"; fi ;;
  esac
done < /build/packages/layout
sh /build/trim-npm.sh
chmod -R u=rwX,go=rX /opt/npm
mv /opt/npm /out/opt/
# An import looks in every folder above the importing file, so this serves plugins wherever they lie.
ln -s opt/npm/node_modules /out/node_modules
