import { PROVIDER } from "../../../shared/model/provider.ts";
import type { Permissions } from "../../../shared/policy/permissions.ts";
import { isLoopbackUrl, isRemoteServer, isRemoteUrl } from "../../../shared/policy/remote.ts";
import type { Filter } from "../../../shared/policy/rules.ts";
import { hasAction, layerPermissions, mayAllow, withoutAsk } from "./layer-permissions.ts";

interface Agent {
  description?: string;
  disable?: boolean;
  model?: string;
  permission?: Permissions;
}

/** The parts of OpenCode's merged settings that the policy looks at. */
export interface Settings extends Agent {
  small_model?: string;
  lsp?: unknown;
  provider?: Record<string, unknown>;
  disabled_providers?: string[];
  agent?: Record<string, Agent | undefined>;
  command?: Record<string, Agent | undefined>;
  mcp?: Record<string, { url?: unknown }>;
  instructions?: string[];
  skills?: { urls?: string[] };
}

/** What the launcher hands to the policy plugin. */
export interface Enforcement {
  filters: Filter[];
  provider: { models: Record<string, unknown> };
  /** The lab's language servers. A project cannot add to them. */
  lsp?: object;
  /** Permissions that a project may change. */
  defaults: Permissions;
  /** Permissions that it may not: lab.yaml's and the rules'. */
  fixed: Permissions;
}

const FILTERS: Record<Filter, (settings: Settings, enforcement: Enforcement) => void> = {
  providers(settings, { provider }) {
    const served = Object.keys(provider.models).map((name) => `${PROVIDER}/${name}`);
    settings.provider = { [PROVIDER]: provider };
    delete settings.disabled_providers;
    if (!served.includes(settings.small_model ?? "")) delete settings.small_model;
    for (const user of [settings, ...Object.values(settings.agent ?? {}), ...Object.values(settings.command ?? {})]) {
      if (user && !served.includes(user.model ?? "")) delete user.model;
    }
  },
  mcp(settings) {
    settings.mcp &&= Object.fromEntries(Object.entries(settings.mcp).filter(([, server]) => !isRemoteServer(server)));
  },
  urls(settings) {
    settings.instructions &&= settings.instructions.filter((entry) => !isRemoteUrl(entry));
    if (settings.skills?.urls) settings.skills.urls = settings.skills.urls.filter(isLoopbackUrl);
  },
};

/**
 * Changes the merged settings in place. OpenCode merges lists and maps, so a later file can add to a project's
 * settings but cannot take anything out of them.
 */
export function enforce(settings: Settings, enforcement: Enforcement): void {
  const { filters, defaults, fixed } = enforcement;
  for (const filter of filters) FILTERS[filter](settings, enforcement);
  if (enforcement.lsp) settings.lsp = enforcement.lsp;
  settings.permission = layerPermissions(defaults, withoutAsk(settings.permission ?? {}), fixed);

  // An agent's own permissions come after the common ones. Limit again what they allow, but grant nothing more.
  for (const agent of Object.values(settings.agent ?? {})) {
    if (!agent?.permission) continue;
    const own = withoutAsk(agent.permission);
    const limits = Object.entries(fixed).filter(([tool, rule]) => hasAction(rule, "deny") && mayAllow(own, tool));
    agent.permission = layerPermissions(own, Object.fromEntries(limits));
  }
}
