# The lab. `airlab up` starts these services from this file, and `docker compose up` does the same.
# `airlab build` writes the variables to .env beside it; `airlab env` prints them. See docs/compose.md.
x-airlab: 1
name: ${AIRLAB_PROJECT:-airlab}

x-confined: &confined
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  # With SELinux labels on, the engine would have to relabel the user's files.
  security_opt: [no-new-privileges, label=disable]
  labels:
    airlab.home: ${AIRLAB_HOME:-${XDG_DATA_HOME:-${HOME}/.local/share}/airlab}

x-watched: &watched
  <<: *confined
  depends_on: [sentinel]
  network_mode: service:sentinel
  # So that the sentinel can name the process behind an attempt.
  pid: service:sentinel
  environment:
    AIRLAB_WITHOUT: ${AIRLAB_WITHOUT:-}

x-resolver: &resolver
  type: bind
  source: ${AIRLAB_HOME:-${XDG_DATA_HOME:-${HOME}/.local/share}/airlab}/etc/resolv.conf
  target: /etc/resolv.conf
  read_only: true

x-hosts: &hosts
  type: bind
  source: ${AIRLAB_HOME:-${XDG_DATA_HOME:-${HOME}/.local/share}/airlab}/etc/hosts
  target: /etc/hosts
  read_only: true

# Mounts that airlab works out for each workspace: the journal's, and those that make these very files read-only.
x-guards: &guards ${AIRLAB_GUARDS:?Run `airlab build` here, or give --env-file what `airlab env` prints}

services:
  sentinel:
    <<: *confined
    extends: { file: *guards, service: sentinel }
    image: ${AIRLAB_SENTINEL_IMAGE:-localhost/airlab/sentinel:latest}
    network_mode: none
    hostname: airlab
    cap_add: [NET_ADMIN, SYS_PTRACE, DAC_READ_SEARCH]
    sysctls:
      net.ipv6.conf.all.disable_ipv6: "0"
      net.ipv4.ping_group_range: ${AIRLAB_PING_GROUPS:-0 65534} # a ping that is refused cannot be seen
    tmpfs: [/run, /tmp]
    volumes: [*resolver, *hosts]

  ollama:
    <<: *watched
    extends: { file: *guards, service: ollama }
    image: ${AIRLAB_OLLAMA_IMAGE:-localhost/airlab/ollama:latest}
    user: ${AIRLAB_OLLAMA_USER:-65534:65534}
    tmpfs: ["/tmp:mode=1777"]
    volumes:
      - *resolver
      - *hosts
      - type: bind
        source: ${AIRLAB_MODELS:-${AIRLAB_HOME:-${XDG_DATA_HOME:-${HOME}/.local/share}/airlab}/models}
        target: /models
        read_only: true
      # Empty, unless lab.yaml names a model server. See docs/relay.md.
      - type: bind
        source: ${AIRLAB_RELAY:-${AIRLAB_HOME:-${XDG_DATA_HOME:-${HOME}/.local/share}/airlab}/etc/no-relay}
        target: /run/relay
        read_only: true

  workbench:
    <<: *watched
    extends: { file: *guards, service: workbench }
    image: ${AIRLAB_WORKBENCH_IMAGE:-localhost/airlab/workbench:latest}
    user: ${AIRLAB_USER:-1000:1000}
    tmpfs: ["/tmp:exec,mode=1777"]
    volumes:
      - *resolver
      - *hosts
      - type: bind
        source: ${AIRLAB_PASSWD:-${AIRLAB_HOME:-${XDG_DATA_HOME:-${HOME}/.local/share}/airlab}/etc/passwd-1000}
        target: /etc/passwd
        read_only: true
      - type: bind
        source: ${AIRLAB_HISTORY:-${AIRLAB_HOME:-${XDG_DATA_HOME:-${HOME}/.local/share}/airlab}/history}
        target: /home/lab
      - type: bind
        source: ${AIRLAB_WORKSPACE:-.}
        target: /workspace
