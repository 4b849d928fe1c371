import type { OpencodeClient } from "@opencode-ai/sdk/v2/client";
import { AirlabError } from "../../../shared/error.ts";
import { SERVER } from "../mcp/tools.ts";

/** OpenCode skips a plugin that fails to load, so this looks for what each one leaves in the settings. */
export async function requirePlugins(client: OpencodeClient, signal: AbortSignal): Promise<void> {
  const options = { signal, throwOnError: true } as const;
  const { agent, permission } = (await client.config.get({}, options)).data;
  const refuse = (what: string) =>
    new AirlabError(`${what}, so the agent was not started.`, "Run `airlab build`, then `airlab audit`.");
  if (!agent?.lab || !agent.reviewer) throw refuse("OpenCode did not load the lab's plugin");
  if (!["doom_loop", "external_directory", "read"].every((name) => name in Object(permission)))
    throw refuse("OpenCode did not load the policy plugin");
  const server = (await client.mcp.status({}, options)).data[SERVER];
  if (server?.status !== "connected")
    throw refuse(`The simulators' MCP server did not start (${Object(server).error ?? server?.status})`);
}
