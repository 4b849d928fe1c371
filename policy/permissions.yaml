# OpenCode allows every tool, edit and bash among them, but asks in the cases below. An ask would hang an
# unattended run. Allowing edit here as well would also allow it to the plan agent and other read-only ones.
format: 1
permissions:
  doom_loop: allow
  external_directory: allow
  read: { "*.env": allow, "*.env.*": allow }
