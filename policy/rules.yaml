# The offline rules. docs/policy.md explains the fields; `airlab audit --without ID` shows what a rule stops.
format: 1
rules:
  - id: model-catalogue
    program: opencode
    stops: The download of the model catalogue, at start and every hour.
    env: { OPENCODE_DISABLE_MODELS_FETCH: "1" }
    causes: [{ host: '^models\.(opencode\.ai|dev)$' }]

  - id: npm-install
    program: opencode
    stops: The install of @opencode-ai/plugin into every config folder, and of npm plugins and providers.
    env: { npm_config_offline: "true" }
    causes: [{ host: '^registry\.|npm', process: opencode }]

  - id: autoupdate
    program: opencode
    stops: The terminal UI's check for a newer OpenCode.
    env: { OPENCODE_DISABLE_AUTOUPDATE: "1" }
    config: { autoupdate: false }
    causes: [{ host: '^registry\.|npm', process: opencode }]

  - id: ripgrep
    program: opencode
    stops: The download of ripgrep on the first grep or glob.
    command: rg
    causes: [{ host: '^github\.com$', process: 'opencode (serve|run)\b' }]

  - id: grammars
    program: opencode
    stops: The terminal UI's download of a grammar and its queries for each language that it shows.
    grammars: grammars.yaml
    causes: [{ host: '^(github|raw\.githubusercontent)\.com$', process: opencode }]

  - id: language-servers
    program: opencode
    stops: The download of a language server when a file in its language is opened.
    env: { OPENCODE_DISABLE_LSP_DOWNLOAD: "1" }
    config: { lsp: false }
    causes:
      [{ host: '^(api\.github\.com|github\.com|.*\.(eclipse\.org|hashicorp\.com|jetbrains\.com))$', process: opencode }]

  - id: formatters
    program: opencode
    stops: The install of a formatter after an edit.
    config: { formatter: false }
    secondLine: Formatters come from npm, so npm-install stops them too.

  - id: cloud-providers
    program: opencode
    stops: Prompts to OpenCode's built-in cloud provider, or to one that a project names.
    config: { enabled_providers: [lab] }
    filter: providers
    causes: [{ host: '^(opencode\.ai|api\.(openai|anthropic)\.com|provider\.airlab\.invalid)$' }]

  - id: sharing
    program: opencode
    stops: The upload of sessions to OpenCode's sharing service.
    config: { share: disabled }
    secondLine: OpenCode 1.19.5 no longer shares sessions, but it still has the setting.

  - id: web-tools
    program: opencode
    stops: The model's webfetch and websearch tools.
    config: { permission: { webfetch: deny, websearch: deny } }
    causes: [{ host: '^(mcp\.exa\.ai|search\.parallel\.ai|webfetch\.airlab\.invalid)$' }]

  - id: remote-mcp
    program: opencode
    stops: Connections to a project's remote MCP servers.
    filter: mcp
    causes: [{ host: '^mcp\.', process: opencode }]

  - id: remote-instructions
    program: opencode
    stops: The download of instructions and skills that a project gives by URL.
    filter: urls
    causes: [{ host: '^(instructions|skills)\.airlab\.invalid$' }]

  - id: git-remotes
    program: opencode
    stops: The clone of a project's references, and of plugins that are given as Git repositories.
    env: { GIT_ALLOW_PROTOCOL: file }
    causes: [{ process: "git-remote-http" }]

  - id: crash-reports
    program: opencode
    stops: Crash reports from Bun, the runtime inside OpenCode.
    env: { DO_NOT_TRACK: "1" }
    secondLine: The audit does not crash OpenCode, so it never sees this contact.
    causes: [{ host: '^bun\.report$' }]

  - id: ollama-cloud
    program: ollama
    stops: Ollama's contact with its cloud, at start and for cloud models and web search.
    env: { OLLAMA_NO_CLOUD: "1" }
    causes: [{ host: '^ollama\.com$' }]
