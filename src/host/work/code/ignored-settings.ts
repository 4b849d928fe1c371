import { PROVIDER } from "../../../shared/model/provider.ts";
import { isRemoteServer, isRemoteUrl } from "../../../shared/policy/remote.ts";

const entriesOf = (value: unknown): [string, unknown][] =>
  typeof value === "object" && value ? Object.entries(value) : [];
const valuesOf = (value: unknown): unknown[] => entriesOf(value).map(([, item]) => item);
const at = (value: unknown, key: string): unknown => Object(value)[key];
const isText = (value: unknown): value is string => typeof value === "string";
const isLocal = (path: string) => /^(\.|\/|~|file:)/.test(path);

/** Sentences on what has no effect in the lab, for one settings file of any shape. */
export function ignoredInSettings(settings: unknown): string[] {
  // OpenCode takes both the singular and the plural of some keys.
  const under = (...keys: string[]) => keys.flatMap((key) => entriesOf(at(settings, key)));
  const skills = at(settings, "skills");
  const mcp = [...under("mcp"), ...entriesOf(at(at(settings, "mcp"), "servers"))];
  return [
    ...["autoupdate", "autoshare", "lsp", "formatter", "enabled_providers", "disabled_providers"]
      .filter((key) => at(settings, key))
      .map((key) => `${key} is ignored.`),
    ...(["auto", "manual"].includes(at(settings, "share") as string) ? ["share is ignored."] : []),
    ...under("provider", "providers").map(
      ([name]) => `the provider ${name} is ignored; the lab serves its own models.`,
    ),
    ...under("plugin", "plugins")
      .map(([, plugin]) => (isText(plugin) ? plugin : (at(plugin, "0") ?? at(plugin, "package"))))
      .filter((name) => isText(name) && !isLocal(name))
      .map((name) => `the npm plugin ${name} is ignored; a file in .opencode/plugins/ works.`),
    ...mcp
      .filter(([, server]) => isRemoteServer(Object(server)))
      .map(([name]) => `the remote MCP server ${name} is ignored.`),
    ...[at(settings, "instructions"), Array.isArray(skills) ? skills : at(skills, "urls")]
      .flatMap(valuesOf)
      .filter((entry) => isText(entry) && isRemoteUrl(entry))
      .map((url) => `${url} is not fetched.`),
    ...under("reference", "references")
      .filter(([, source]) => [source, at(source, "repository")].some((place) => isText(place) && !isLocal(place)))
      .map(([name]) => `the reference ${name} is not cloned.`),
    ...ignoredInAgent(settings),
    ...under("agent", "agents", "mode", "command", "commands").flatMap(([name, agent]) =>
      ignoredInAgent(agent).map((sentence) => `for ${name}, ${sentence}`),
    ),
  ];
}

function ignoredInAgent(agent: unknown): string[] {
  const permission = at(agent, "permission");
  const rules = entriesOf(isText(permission) ? { "*": permission } : permission);
  return [
    ...[at(agent, "model"), at(agent, "small_model")]
      .filter((model) => isText(model) && !model.startsWith(`${PROVIDER}/`))
      .map((model) => `the model ${model} is ignored; the lab's models are named ${PROVIDER}/NAME.`),
    ...rules.flatMap(([tool, rule]) => {
      if (["webfetch", "websearch"].includes(tool)) return rule === "deny" ? [] : `${tool} stays denied.`;
      if (![rule, ...valuesOf(rule)].includes("ask")) return [];
      return `"ask" for ${tool} is ignored, since nothing asks in the lab; write "deny" to stop it.`;
    }),
  ];
}
