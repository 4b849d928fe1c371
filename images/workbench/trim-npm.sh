#!/bin/sh
# Runs in /opt/npm at build time, and removes what nothing in the lab loads.
set -eu
cd node_modules

for grammar in tree-sitter-* @tree-sitter-grammars/*; do
  find "$grammar" ! -type d ! -name '*.wasm' ! -name highlights.scm ! -name package.json ! -iname 'LICENSE*' -delete
done
rm -rf tree-sitter-cpp/node_modules effect/src zod/src
find effect zod @opencode-ai @ai-sdk -type f \( -name '*.map' -o -name '*.d.ts' -o -name '*.d.[cm]ts' \) -delete
find . -type d -empty -delete
