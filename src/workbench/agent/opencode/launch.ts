import { homedir } from "node:os";
import { join } from "node:path";
import { AirlabError, badInput } from "../../../shared/error.ts";
import { ollamaEndpoint } from "../../../shared/model/provider.ts";
import { IMAGE, readLabSettings } from "../../../shared/policy/image.ts";
import { loadRules, rulesInForce } from "../../../shared/policy/rules.ts";
import { loadDefaultPermissions } from "./default-permissions.ts";
import { endpointFromEnv } from "./endpoint.ts";
import { fillGrammarCache, loadGrammars } from "./grammars.ts";
import { hideCommands } from "./hide-commands.ts";
import { lspSettings, withOwnServer } from "./language-servers.ts";
import { policyEnv } from "./policy-env.ts";

const WITHOUT_MODEL =
  /^(-h|--help|-v|--version|agent|attach|completion|db|debug|export|import|mcp|models|session|stats)$/;

/** Whether OpenCode would prompt a model with these arguments. */
export function needsModel(args: string[]): boolean {
  return !WITHOUT_MODEL.test(args[0] ?? "") && !args.includes("--help");
}

/** Gets the workbench ready for OpenCode, and returns the variables to start it with. */
export async function prepareLaunch(args: string[], env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  if (args.some((arg) => /^--pure(=|$)/.test(arg)) || env.OPENCODE_PURE) {
    throw badInput(
      "Pure mode turns off the plugin that keeps a project offline.",
      "Leave out --pure and OPENCODE_PURE.",
    );
  }
  const all = await loadRules(IMAGE.policy);
  const rules = rulesInForce(all, "opencode", env.AIRLAB_WITHOUT);
  const endpoint =
    endpointFromEnv(env) ??
    (needsModel(args) ? await ollamaEndpoint() : await ollamaEndpoint(0).catch(() => ({ url: "", models: [] })));
  if (needsModel(args) && endpoint.models.length === 0) {
    throw new AirlabError("The lab has no model.", "Type `airlab model add qwen3-coder:30b`.");
  }

  const dataHome = env.XDG_DATA_HOME || join(homedir(), ".local", "share");
  for (const file of rules.flatMap((rule) => rule.grammars ?? [])) {
    await fillGrammarCache(await loadGrammars(join(IMAGE.policy, file)), IMAGE.packages, dataHome);
  }
  const hidden = all.flatMap((rule) => (rules.includes(rule) ? [] : (rule.command ?? [])));
  const lab = await readLabSettings();
  // The audit has to use every tool, even in a lab whose users may not.
  if (env.AIRLAB_DEFAULT_PERMISSIONS) lab.permissions = {};
  const allowsBuiltIn = !rules.some((rule) => rule.config?.lsp === false);
  const servers = withOwnServer(lab.lsp);
  const lsp = servers && (await lspSettings(IMAGE.policy, servers, allowsBuiltIn));
  return {
    ...env,
    ...(hidden.length > 0 && { PATH: await hideCommands(env.PATH ?? "", hidden) }),
    ...policyEnv(rules, await loadDefaultPermissions(IMAGE.policy), lab, endpoint, lsp),
  };
}
