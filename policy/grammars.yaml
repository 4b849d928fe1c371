# The grammars that OpenCode 1.19.5's terminal UI would download. The addresses are never fetched: they are
# the keys of its cache. A language with `from` gets the grammar and queries of those npm packages, the grammar
# from the last; any other gets a placeholder, and is shown as plain text.
format: 1
languages:
  python:
    wasm: tree-sitter-python.wasm
    from: [tree-sitter-python]
    query: https://github.com/tree-sitter/tree-sitter-python/raw/refs/heads/master/queries/highlights.scm
  rust:
    wasm: tree-sitter-rust.wasm
    from: [tree-sitter-rust]
    query: https://raw.githubusercontent.com/nvim-treesitter/nvim-treesitter/refs/heads/master/queries/rust/highlights.scm
  go:
    wasm: tree-sitter-go.wasm
    from: [tree-sitter-go]
    query: https://raw.githubusercontent.com/nvim-treesitter/nvim-treesitter/refs/heads/master/queries/go/highlights.scm
  cpp:
    wasm: tree-sitter-cpp.wasm
    from: [tree-sitter-c, tree-sitter-cpp]
    query: https://raw.githubusercontent.com/nvim-treesitter/nvim-treesitter/refs/heads/master/queries/cpp/highlights.scm
  csharp: { wasm: tree-sitter-c_sharp.wasm }
  bash:
    wasm: tree-sitter-bash.wasm
    from: [tree-sitter-bash]
    query: https://raw.githubusercontent.com/nvim-treesitter/nvim-treesitter/refs/heads/master/queries/bash/highlights.scm
  c:
    wasm: tree-sitter-c.wasm
    from: [tree-sitter-c]
    query: https://raw.githubusercontent.com/nvim-treesitter/nvim-treesitter/refs/heads/master/queries/c/highlights.scm
  java:
    wasm: tree-sitter-java.wasm
    from: [tree-sitter-java]
    query: https://raw.githubusercontent.com/nvim-treesitter/nvim-treesitter/refs/heads/master/queries/java/highlights.scm
  kotlin: { wasm: tree-sitter-kotlin.wasm }
  ruby: { wasm: tree-sitter-ruby.wasm }
  php: { wasm: tree-sitter-php.wasm }
  scala:
    wasm: tree-sitter-scala.wasm
    from: [tree-sitter-scala]
    query: https://raw.githubusercontent.com/nvim-treesitter/nvim-treesitter/refs/heads/master/queries/scala/highlights.scm
  html:
    wasm: tree-sitter-html.wasm
    from: [tree-sitter-html]
    query: https://github.com/tree-sitter/tree-sitter-html/raw/refs/heads/master/queries/highlights.scm
  vue: { wasm: tree-sitter-vue.wasm }
  hcl: { wasm: tree-sitter-hcl.wasm }
  json:
    wasm: tree-sitter-json.wasm
    from: [tree-sitter-json]
    query: https://raw.githubusercontent.com/nvim-treesitter/nvim-treesitter/refs/heads/master/queries/json/highlights.scm
  yaml:
    wasm: tree-sitter-yaml.wasm
    from: ["@tree-sitter-grammars/tree-sitter-yaml"]
    query: https://raw.githubusercontent.com/nvim-treesitter/nvim-treesitter/refs/heads/master/queries/yaml/highlights.scm
  haskell: { wasm: tree-sitter-haskell.wasm }
  css:
    wasm: tree-sitter-css.wasm
    from: [tree-sitter-css]
    query: https://raw.githubusercontent.com/nvim-treesitter/nvim-treesitter/refs/heads/master/queries/css/highlights.scm
  julia: { wasm: tree-sitter-julia.wasm }
  lua:
    wasm: tree-sitter-lua.wasm
    from: ["@tree-sitter-grammars/tree-sitter-lua"]
    query: https://raw.githubusercontent.com/tree-sitter-grammars/tree-sitter-lua/v0.5.0/queries/highlights.scm
  ocaml: { wasm: tree-sitter-ocaml.wasm }
  clojure: { wasm: tree-sitter-clojure.wasm }
  swift: { wasm: tree-sitter-swift.wasm }
  toml:
    wasm: tree-sitter-toml.wasm
    from: ["@tree-sitter-grammars/tree-sitter-toml"]
    query: https://raw.githubusercontent.com/nvim-treesitter/nvim-treesitter/master/queries/toml/highlights.scm
  nix: { wasm: tree-sitter-nix.wasm }
  diff: { wasm: tree-sitter-diff.wasm }
  elixir: { wasm: tree-sitter-elixir.wasm }
  fsharp: { wasm: tree-sitter-fsharp.wasm }
  r: { wasm: tree-sitter-r.wasm }
  make:
    wasm: tree-sitter-make.wasm
    from: [tree-sitter-make]
    query: https://raw.githubusercontent.com/nvim-treesitter/nvim-treesitter/refs/heads/master/queries/make/highlights.scm
  vim: { wasm: tree-sitter-vim.wasm }
  xml: { wasm: tree-sitter-xml.wasm }
  agda: { wasm: tree-sitter-agda.wasm }
