import { type Endpoint, PROVIDER } from "../../../shared/model/provider.ts";
import { IMAGE, type LabSettings } from "../../../shared/policy/image.ts";
import type { Permissions } from "../../../shared/policy/permissions.ts";
import type { Rule } from "../../../shared/policy/rules.ts";
import { providerConfig } from "./endpoint.ts";
import type { Enforcement } from "./enforce.ts";
import type { LspSettings } from "./language-servers.ts";
import { layerPermissions } from "./layer-permissions.ts";

/** The variables that put OpenCode under `rules`. Settings given this way win over those in any project file. */
export function policyEnv(
  rules: Rule[],
  defaults: Permissions,
  lab: LabSettings,
  endpoint: Endpoint,
  lsp?: LspSettings,
): Record<string, string> {
  const provider = providerConfig(endpoint, lab.context);
  const enforcement: Enforcement = {
    filters: rules.flatMap((rule) => rule.filter ?? []),
    provider,
    lsp,
    defaults,
    fixed: layerPermissions(lab.permissions, ...rules.map((rule) => (rule.config?.permission ?? {}) as Permissions)),
  };
  const config = {
    ...Object.fromEntries(rules.flatMap((rule) => Object.entries(rule.config ?? {}))),
    ...(lsp && { lsp }),
    permission: enforcement.fixed,
    provider: { [PROVIDER]: provider },
    // The policy comes last, so that it also limits the lab's own agents.
    plugin: [`file://${IMAGE.plugins}/lab.mjs`, [`file://${IMAGE.plugins}/policy.mjs`, enforcement]],
  };
  return {
    ...Object.fromEntries(rules.flatMap((rule) => Object.entries(rule.env ?? {}))),
    ...(lsp && { OPENCODE_EXPERIMENTAL_LSP_TOOL: "1" }),
    // OpenCode expands {env:NAME} and {file:PATH} before it parses the text.
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config).replace(/\{(?=env:|file:)/g, "\\u007b"),
  };
}
