import { join } from "node:path";
import * as z from "zod";
import { readYamlFile } from "../text/yaml-file.ts";

const ruleSchema = z.strictObject({
  id: z.string().regex(/^[a-z][a-z-]*$/, "Use lower-case words with hyphens."),
  program: z.enum(["opencode", "ollama"]),
  stops: z.string(),
  /** Variables for the program's process tree. */
  env: z.record(z.string(), z.string()).optional(),
  /** OpenCode settings that win over a project's. */
  config: z.record(z.string(), z.unknown()).optional(),
  /** What the policy plugin takes out of a project's settings. */
  filter: z.enum(["providers", "mcp", "urls"]).optional(),
  /** A program that is downloaded unless it is on PATH. */
  command: z.string().optional(),
  /** The list, in the policy folder, from which the terminal UI's cache is filled. */
  grammars: z.string().optional(),
  /** Why the audit stays silent when this rule alone is dropped. */
  secondLine: z.string().optional(),
  /** Patterns of the attempts that the rule is known to stop. `process` also matches the command line. */
  causes: z.array(z.strictObject({ host: z.string().optional(), process: z.string().optional() })).default([]),
});

const fileSchema = z.strictObject({ format: z.literal("1"), rules: z.array(ruleSchema) });

export type Rule = z.output<typeof ruleSchema>;
export type Filter = NonNullable<Rule["filter"]>;

export async function loadRules(policyDir: string): Promise<Rule[]> {
  return (await readYamlFile(join(policyDir, "rules.yaml"), fileSchema)).rules;
}

/** The rules of one program, less those in `without`, a list with commas. */
export function rulesInForce(rules: Rule[], program: Rule["program"], without = ""): Rule[] {
  const dropped = without.split(",");
  return rules.filter((rule) => rule.program === program && !dropped.includes(rule.id));
}

/**
 * The id of the first rule known to stop such an attempt. It is a hint, and no part of a verdict.
 * Several rules share a host, so put the rules that were dropped first.
 */
export function ruleFor(
  attempt: { host?: string; process?: string; command?: string; container?: string },
  rules: Rule[],
): string | undefined {
  const host = attempt.host?.toLowerCase().replace(/\.$/, "") ?? "";
  const who = `${attempt.process ?? ""} ${attempt.command ?? ""}`;
  const fits = (pattern: string | undefined, text: string) => pattern === undefined || new RegExp(pattern).test(text);
  return rules.find((rule) => rule.causes.some((cause) => fits(cause.host, host) && fits(cause.process, who)))?.id;
}
