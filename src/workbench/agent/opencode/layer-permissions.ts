import type { Permissions } from "../../../shared/policy/permissions.ts";

const patternsOf = (rule: Permissions[string]) => (typeof rule === "string" ? { "*": rule } : rule);

/** One set of permissions in which each layer wins over those before it. */
export function layerPermissions(...layers: Permissions[]): Permissions {
  const tools = new Map<string, Permissions[string]>();
  for (const [tool, rule] of layers.flatMap((layer) => Object.entries(layer))) {
    const earlier = tools.get(tool) ?? {};
    // Order is precedence, so an entry that is set again moves to the end.
    tools.delete(tool);
    if (typeof rule === "string") tools.set(tool, rule);
    else {
      const kept = Object.entries(patternsOf(earlier)).filter(([pattern]) => !Object.hasOwn(rule, pattern));
      tools.set(tool, { ...Object.fromEntries(kept), ...rule });
    }
  }
  return Object.fromEntries(tools);
}

export function hasAction(rule: Permissions[string], action: string): boolean {
  return Object.values(patternsOf(rule)).includes(action);
}

export function withoutAsk(permissions: Permissions): Permissions {
  return Object.fromEntries(
    Object.entries(permissions)
      .filter(([, rule]) => rule !== "ask")
      .map(([tool, rule]) => [
        tool,
        typeof rule === "string" ? rule : Object.fromEntries(Object.entries(rule).filter(([, is]) => is !== "ask")),
      ]),
  );
}

/** Whether a rule that could apply to `tool` allows something, with no later rule that denies all of it. */
export function mayAllow(permissions: Permissions, tool: string): boolean {
  const rules = Object.entries(permissions);
  const closed = rules.findLastIndex(([name, rule]) => [tool, "*"].includes(name) && rule === "deny");
  return rules
    .slice(closed + 1)
    .some(([name, rule]) => (name === tool || /[*?]/.test(name)) && hasAction(rule, "allow"));
}
