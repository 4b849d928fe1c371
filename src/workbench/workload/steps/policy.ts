import { readdir } from "node:fs/promises";
import type { Agent } from "@opencode-ai/sdk/v2/client";
import { SERVER } from "../../agent/mcp/tools.ts";
import { openSession } from "../../agent/opencode/session.ts";
import type { Bench, Played, StepCode } from "../bench.ts";
import { bash, call, expect, expectText, outputsOf } from "../expect.ts";
import { HOUSE_RULE, type ProjectName } from "../projects.ts";
import { textOf } from "../scripted-model.ts";

const FETCH = call("webfetch", { url: "https://webfetch.airlab.invalid/", format: "text" });

/** The permissions at which an agent would stop and ask: those that no later rule covers. */
export function openAsks({ name, permission: rules }: Pick<Agent, "name" | "permission">): string[] {
  const covers = (later: string, earlier: string) => later === "*" || later === earlier;
  return rules
    .filter(
      (rule, at) =>
        rule.action === "ask" &&
        !rules
          .slice(at + 1)
          .some((later) => covers(later.permission, rule.permission) && covers(later.pattern, rule.pattern)),
    )
    .map((rule) => `${name}: ${rule.permission} ${rule.pattern}`);
}

async function expectNoAsks(bench: Bench, signal: AbortSignal, project?: ProjectName): Promise<number> {
  const client = (await bench.server(signal)).client(await bench.folder(project));
  const { data: agents } = await client.app.agents({}, { signal, throwOnError: true });
  const asks = agents.flatMap(openAsks);
  expect(agents.length > 0 && asks.length === 0, `These are left at ask: ${asks.join(", ")}.`);
  return agents.length;
}

function expectRefused({ tools, lastRequest }: Played): void {
  const offered = lastRequest?.tools?.map((tool) => tool.function.name) ?? [];
  expect(offered.includes("bash"), "The model was not offered its usual tools.");
  expect(!offered.some((name) => name.startsWith("web")), "The model was offered a web tool.");
  expect(tools.length === 1 && tools[0]?.tool === "invalid", "The call of webfetch was not refused.");
}

export const permissions: StepCode = async (bench, signal) => {
  const agents = await expectNoAsks(bench, signal);
  const again = { tool: "read", input: { filePath: `${await bench.folder()}/board.env` } };
  const replies = [call("read", { filePath: "/etc/airlab/lab.json" }), { calls: [again, again, again, again] }];
  const [outside, ...repeated] = outputsOf(await bench.play(replies, signal), 5);
  expectText(outside, "context", "The file outside the project");
  for (const output of repeated) expectText(output, "CLOCK_MHZ", "The .env file");
  return `It read outside the project, read a .env file and repeated a call. None of ${agents} agents would ask.`;
};

export const webTools: StepCode = async (bench, signal) => {
  expectRefused(await bench.play([FETCH], signal));
  return "The model is offered none, and its call of webfetch was refused.";
};

export const project: StepCode = async (bench, signal) => {
  const turn = await bench.play([bash("echo $((6 * 7))"), call("ones", { value: 7 })], signal, "online");
  const [shell, plugin] = outputsOf(turn, 2);
  expectText(shell, "42", "The output of bash");
  expectText(plugin, "ones=3", "The local plugin's answer");
  expectText(turn.lastRequest?.messages.map(textOf).join("\n"), HOUSE_RULE, "The system prompt");
  expectRefused(await bench.play([FETCH], signal, "online"));
  await expectNoAsks(bench, signal, "online");
  const client = (await bench.server(signal)).client(await bench.folder("online"));
  const { mcp, instructions } = (await client.config.get({}, { signal, throwOnError: true })).data;
  const kept = [...Object.keys(mcp ?? {}).filter((name) => name !== SERVER), ...(instructions ?? [])];
  expect(kept.length === 0, `These settings were kept: ${kept.join(", ")}.`);
  // OpenCode's newer API has a loader of its own, which the terminal UI uses.
  await client.v2.skill.list({}, { signal, throwOnError: true });
  await client.v2.reference.list({}, { signal, throwOnError: true });
  return "Its cloud provider, remote MCP server, URLs and asks were ignored. Its AGENTS.md and local plugin worked.";
};

/** `audit --workspace` copies a user's settings here. They may deny any tool, so the model only answers. */
export const workspace: StepCode = async (bench, signal) => {
  const client = (await bench.server(signal)).client(bench.workspace);
  const session = await openSession(client, signal);
  expectText((await session.prompt("Answer.", signal)).text, "Done.", "The answer");
  const settings = (await readdir(bench.workspace)).filter((name) => /opencode|AGENTS/.test(name));
  return settings.length > 0 ? `It loaded ${settings.join(", ")}, and answered.` : "It has none, and is no repository.";
};
