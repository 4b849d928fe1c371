import * as z from "zod";

/**
 * Every step of the workload, in order. The host expects a report from each. To add one, list it here; the
 * compiler then asks for its code in steps/index.ts.
 */
export const STEPS = {
  context: "Ollama gives the whole context through /v1",
  "first-start": "OpenCode starts in an empty home folder",
  edit: "The agent writes and edits files",
  search: "The agent uses grep and glob",
  plugin: "A local plugin that imports @opencode-ai/plugin runs",
  icarus: "The agent runs a testbench on Icarus",
  verilator: "The agent runs a testbench on Verilator",
  permissions: "Nothing waits for permission",
  "web-tools": "The web tools are refused",
  subagent: "A subagent works",
  mcp: "A local MCP tool answers",
  languages: "The agent edits languages that have a server or formatter",
  "language-server": "The agent uses the lab's language server",
  lookup: "The agent looks something up in the documents",
  compaction: "A full context is compacted",
  solve: "The solve loop has a design repaired, judged and reviewed",
  "web-page": "The server shows its web page",
  project: "A project cannot undo the policy",
  workspace: "OpenCode answers in the workspace, with any settings that it has",
  run: "A second start, opencode run, gets an answer from Ollama",
  "terminal-ui": "The terminal UI shows code and diffs",
  soak: "OpenCode and Ollama stay up while their timers run",
} as const;

export type StepId = keyof typeof STEPS;
export const STEP_IDS = Object.keys(STEPS) as StepId[];

/**
 * The steps that need no server, and so can run in a lane beside the others. Each has the command that it starts, by
 * which an attempt is known to be its own.
 */
export const SIDE_STEPS: Record<string, RegExp | undefined> = {
  context: /^\S*ollama /,
  run: /^\S*opencode run /,
  "terminal-ui": /^\S*opencode --prompt /,
} satisfies Partial<Record<StepId, RegExp>>;
/** The command that all other steps work through. */
export const SERVER_COMMAND = /^\S*opencode serve /;

/** What the host asks of the workload program. */
export interface Plan {
  steps: StepId[];
  context: number;
  soakMs: number;
  /** One step at a time, so that each attempt belongs to one step. */
  isSerial?: boolean;
}

/** What the steps measured. */
export interface Facts {
  contextTokens: number | null;
  versions: Record<string, string>;
}

/** One line of the workload program's output. */
export const stepReportSchema = z.object({
  id: z.enum(STEP_IDS),
  ok: z.boolean(),
  detail: z.string(),
  started: z.number(),
  ended: z.number(),
  facts: z.object({ contextTokens: z.number().nullable(), versions: z.record(z.string(), z.string()) }),
});
export type StepReport = z.output<typeof stepReportSchema>;

export const MAX_SLOWDOWN = 6;
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** On a machine with no other work. A step that waits for a download ends here, and fails. */
export function timeLimitMs(id: StepId, { context, soakMs }: Omit<Plan, "steps">): number {
  const usual = 120_000;
  if (id === "soak") return usual + soakMs;
  // It indexes all of lab.yaml's references.
  if (id === "lookup") return 5 * usual;
  if (id === "context") return Math.ceil(usual * Math.max(1, context / 131_072));
  return usual;
}
