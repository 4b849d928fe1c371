import type { StepId } from "../../../shared/workload/catalogue.ts";
import type { StepCode } from "../bench.ts";
import { languageServer, lookup } from "./knowledge.ts";
import { context, run } from "./ollama.ts";
import { permissions, project, webTools, workspace } from "./policy.ts";
import { compaction, firstStart, soak, webPage } from "./server.ts";
import { icarus, verilator } from "./simulators.ts";
import { solve } from "./solve.ts";
import { terminalUi } from "./terminal-ui.ts";
import { edit, languages, mcp, plugin, search, subagent } from "./tools.ts";

export const STEP_CODE: Record<StepId, StepCode> = {
  context,
  "first-start": firstStart,
  edit,
  search,
  plugin,
  icarus,
  verilator,
  permissions,
  "web-tools": webTools,
  subagent,
  mcp,
  languages,
  "language-server": languageServer,
  lookup,
  compaction,
  solve,
  "web-page": webPage,
  project,
  workspace,
  run,
  "terminal-ui": terminalUi,
  soak,
};
