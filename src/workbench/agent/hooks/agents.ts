import { join } from "node:path";
import * as z from "zod";
import { readYamlFile } from "../../../shared/text/yaml-file.ts";
import { SERVER } from "../mcp/tools.ts";
import type { Settings } from "../opencode/enforce.ts";
import type { Hooks } from "./hooks.ts";
import { argumentForm, jsonSchemaOf, suits } from "./tool-arguments.ts";

const action = z.enum(["allow", "deny"]);
const agent = z.strictObject({
  mode: z.enum(["primary", "subagent"]),
  description: z.string(),
  permission: z.record(z.string(), z.union([action, z.record(z.string(), action)])),
  prompt: z.string(),
});
const schema = z.strictObject({
  format: z.literal("1"),
  agents: z.strictObject({ lab: agent, reviewer: agent }),
  tools: z.record(z.string(), z.string()),
  arguments: z.record(z.string(), argumentForm),
  subagents: z.record(z.string(), z.string()),
});

export type AgentPolicy = z.output<typeof schema>;

export const loadAgentPolicy = (policyDir: string): Promise<AgentPolicy> =>
  readYamlFile(join(policyDir, "agents.yaml"), schema);

/** The server reports progress while it works, so this only has to cover its start on a busy machine. */
const MCP_SILENCE_MS = 120_000;

const NEEDLESS = [
  // At midnight, the date would cost an overnight run its whole cache.
  /^ *Today's date: .*\n(?=<\/env>)/m,
  /^Here is some useful information about the environment.*\n(?=<env>)/m,
  /^ *(Workspace root folder|Platform): .*\n(?=[^<]*<\/env>)/gm,
  /^You are powered by the model named .*\n/m,
  /^Skills provide .*\n.*\nNo skills are currently available\./m,
];

/** Adds the lab's agents and its MCP server, and keeps the start of each request short and the same. */
export function agents({ agents: { lab, reviewer }, tools, arguments: forms, subagents }: AgentPolicy): Hooks {
  return {
    async config(settings: Settings & { default_agent?: string }) {
      const own = settings.agent ?? {};
      settings.agent = {
        ...own,
        lab: { ...lab, ...own.lab, permission: { ...lab.permission, ...own.lab?.permission } },
        // A project may give the reviewer another model or prompt, but no more rights.
        reviewer: { ...reviewer, ...own.reviewer, permission: { ...reviewer.permission } },
      };
      for (const [name, description] of Object.entries(subagents)) settings.agent[name] = { description, ...own[name] };
      // The request for a title would push the session's prompt out of the server's cache.
      settings.agent.title = { disable: true, ...own.title };
      if (!own.lab?.disable) settings.default_agent ??= "lab";
      const server = { type: "local", command: ["airlab-mcp"], timeout: MCP_SILENCE_MS };
      settings.mcp = { ...settings.mcp, [SERVER]: { ...server, ...settings.mcp?.[SERVER] } };
    },
    async "tool.definition"({ toolID }, definition) {
      if (Object.hasOwn(tools, toolID)) definition.description = tools[toolID] ?? "";
      const form = Object.hasOwn(forms, toolID) ? forms[toolID] : undefined;
      if (form && suits(form, definition.parameters)) definition.jsonSchema = jsonSchemaOf(form);
    },
    async "experimental.chat.system.transform"(_input, { system }) {
      for (const [at, text] of system.entries())
        system[at] = NEEDLESS.reduce((rest, lines) => rest.replace(lines, ""), text);
    },
  };
}
