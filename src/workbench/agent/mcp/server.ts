import { join, resolve } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult, ServerNotification, ServerRequest } from "@modelcontextprotocol/sdk/types.js";
import pLimit from "p-limit";
import * as z from "zod";
import type { JudgeOptions } from "../../../shared/check/options.ts";
import { formatDigest, formatResult } from "../../../shared/check/report.ts";
import type { CheckResult } from "../../../shared/check/result.ts";
import { AirlabError, badInput, messageOf } from "../../../shared/error.ts";
import { formatLookup } from "../../../shared/lookup/wire.ts";
import { findTask } from "../../../shared/task/load.ts";
import type { SimulatorName } from "../../../shared/task/schema.ts";
import { type TaskSnapshot, takeSnapshot } from "../../../shared/task/snapshot.ts";
import { askLocalFusesoc } from "../../judge/local-cores.ts";
import { readWindow } from "../../judge/waves/window.ts";
import type { lookUp as lookUpDocuments } from "../../lookup/lookup.ts";
import { JUDGE_TOOLS, LOOKUP_TOOL, WAVES_TOOL } from "./tools.ts";
import { formatWindow } from "./wave-text.ts";

export interface McpContext {
  /** What paths are relative to. */
  folder: string;
  /** Holds the waveform. */
  scratch: string;
  installed: SimulatorName[];
  judge(snapshot: TaskSnapshot, options: JudgeOptions): Promise<CheckResult>;
  lookUp: typeof lookUpDocuments;
}

interface LastRun {
  snapshot: TaskSnapshot;
  simulators?: SimulatorName[];
  waves?: string;
}

const HEARTBEAT_MS = 10_000;

/** The dialect's address would be in every request to the model, once for each tool. */
const argumentsOf = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> =>
  z.object(shape).meta({ $schema: undefined });

const where = {
  task: z.string().optional().describe("Its folder, if not this one"),
  top: z.string().optional().describe("Top module, if no task.yaml"),
};
/** Each request to the model has them all, so only the lint tool describes them. */
const whereAgain = { task: z.string().optional(), top: z.string().optional() };
const moment = {
  time: z.union([z.number(), z.string()]).optional().describe("As an error gives it, or 125ns. Default: the end"),
  signals: z.array(z.string()).max(100).optional().describe("Such as clk or dut.count. Default: the top ones"),
};

/** The judge behind `airlab check`, as MCP tools. A failing verdict is an answer; only bad input is an error. */
export function simulatorServer({ folder, scratch, installed, judge, lookUp }: McpContext): McpServer {
  const server = new McpServer({ name: "airlab", version: "1" });
  const snapshotOf = async (task = ".", top?: string) =>
    takeSnapshot(await findTask([resolve(folder, task)], top || undefined, undefined, askLocalFusesoc));
  // In order, so that a waveform asked for together with a run is that run's.
  const inTurn = pLimit(1);
  let last: LastRun | undefined;

  for (const [name, { description, ...options }] of Object.entries(JUDGE_TOOLS)) {
    if (options.simulators?.some((simulator) => !installed.includes(simulator))) continue;
    const inputSchema = argumentsOf(options.until === "lint" ? where : whereAgain);
    server.registerTool(name, { description, inputSchema }, ({ task, top }, call) =>
      answer(call, () =>
        inTurn(async () => {
          const snapshot = await snapshotOf(task, top);
          const result = await judge(snapshot, { ...options, signal: call.signal });
          if (options.until !== "lint") last = { snapshot, simulators: options.simulators };
          return { ...text(formatResult(result)), structuredContent: { ...result } };
        }),
      ),
    );
  }

  /** A waveform costs a second compile, so it is made only when it is asked for. */
  async function record(run: LastRun, signal: AbortSignal): Promise<string> {
    const options = { until: "run", simulators: run.simulators, waves: join(scratch, "last.vcd"), signal } as const;
    const result = await judge(run.snapshot, options);
    if (result.waves) return result.waves;
    throw badInput(`The last run has no waveform.\n${formatDigest(result)}`, "Fix that, and run a simulator again.");
  }

  const description = "Show the values of signals around a time in the last simulation.";
  server.registerTool(WAVES_TOOL, { description, inputSchema: argumentsOf(moment) }, (query, call) =>
    answer(call, () =>
      inTurn(async () => {
        last ??= { snapshot: await snapshotOf() };
        last.waves ??= await record(last, call.signal);
        return text(formatWindow(await readWindow(last.waves, query)));
      }),
    ),
  );
  const asked = { description: "Search the manuals and specs.", inputSchema: argumentsOf({ words: z.string() }) };
  server.registerTool(LOOKUP_TOOL, asked, ({ words }, call) =>
    answer(call, async () => {
      if (!words.trim())
        throw badInput("There are no words.", "Give some words, a diagnostic's code or an identifier.");
      const found = await lookUp(folder, { words, limit: 5, within: [] }, { progress() {}, signal: call.signal });
      return { ...text(formatLookup(found)), structuredContent: found };
    }),
  );
  return server;
}

const text = (text: string): CallToolResult => ({ content: [{ type: "text", text }] });

/** Reports progress while `work` runs, since a client gives up on a silent call long before a UVM build ends. */
async function answer(
  { _meta, sendNotification }: RequestHandlerExtra<ServerRequest, ServerNotification>,
  work: () => Promise<CallToolResult>,
): Promise<CallToolResult> {
  const progressToken = _meta?.progressToken;
  let progress = 0;
  const heartbeat = setInterval(() => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress };
    sendNotification({ method: "notifications/progress", params }).catch(() => {});
  }, HEARTBEAT_MS);
  try {
    return await work();
  } catch (error) {
    const remedy = error instanceof AirlabError ? `\n${error.remedy.replaceAll("--top", "top")}` : "";
    return { ...text(messageOf(error) + remedy), isError: true };
  } finally {
    clearInterval(heartbeat);
  }
}
