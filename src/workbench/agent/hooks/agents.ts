import { join } from "node:path";
import * as z from "zod";
import { readYamlFile } from "../../../shared/text/yaml-file.ts";
import { SERVER } from "../mcp/tools.ts";
import type { Settings } from "../opencode/enforce.ts";
import type { Hooks } from "./hooks.ts";

const agent = z.strictObject({
  mode: z.enum(["primary", "subagent"]),
  description: z.string(),
  permission: z.record(z.string(), z.enum(["allow", "deny"])),
  prompt: z.string(),
});
const schema = z.strictObject({
  format: z.literal("1"),
  agents: z.strictObject({ lab: agent, reviewer: agent }),
  tools: z.record(z.string(), z.string()),
});

export type AgentPolicy = z.output<typeof schema>;

export const loadAgentPolicy = (policyDir: string): Promise<AgentPolicy> =>
  readYamlFile(join(policyDir, "agents.yaml"), schema);

/** The server reports progress while it works, so this only has to cover its start on a busy machine. */
const MCP_SILENCE_MS = 120_000;

/** Adds the lab's agents and its MCP server, and keeps the start of each request short and the same. */
export function agents({ agents: { lab, reviewer }, tools }: AgentPolicy): Hooks {
  return {
    async config(settings: Settings & { default_agent?: string }) {
      const own = settings.agent ?? {};
      settings.agent = {
        ...own,
        lab: { ...lab, ...own.lab, permission: { ...lab.permission, ...own.lab?.permission } },
        // A project may give the reviewer another model or prompt, but no more rights.
        reviewer: { ...reviewer, ...own.reviewer, permission: { ...reviewer.permission } },
      };
      // The request for a title would push the session's prompt out of the server's cache.
      settings.agent.title = { disable: true, ...own.title };
      if (!own.lab?.disable) settings.default_agent ??= "lab";
      const server = { type: "local", command: ["airlab-mcp"], timeout: MCP_SILENCE_MS };
      settings.mcp = { ...settings.mcp, [SERVER]: { ...server, ...settings.mcp?.[SERVER] } };
    },
    async "tool.definition"({ toolID }, definition) {
      if (Object.hasOwn(tools, toolID)) definition.description = tools[toolID] ?? "";
    },
    async "experimental.chat.system.transform"(_input, { system }) {
      // At midnight, the date would cost an overnight run its whole cache.
      for (const [at, text] of system.entries()) system[at] = text.replace(/^ *Today's date: .*\n(?=<\/env>)/m, "");
    },
  };
}
