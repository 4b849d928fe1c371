import { basename, resolve } from "node:path";
import { formatDigest } from "../../../shared/check/report.ts";
import type { CheckResult } from "../../../shared/check/result.ts";
import { messageOf } from "../../../shared/error.ts";
import { JUDGE_TOOLS, SERVER } from "../mcp/tools.ts";
import type { Hooks, Surroundings } from "./hooks.ts";
import { taskAround } from "./tasks.ts";
import type { Verdicts } from "./verdicts.ts";

const OUTPUT_CHARACTERS = 600;
const SIMULATOR = /(^|[;&|(\n])\s*(timeout \S+ |time )?(iverilog|verilator|sukimasim)\s/;

/** The model reads a long log, or takes exit code 0 and a printed "PASSED" for a pass. */
export function simulatorOutput({ folder, judge }: Surroundings, verdicts: Verdicts): Hooks {
  return {
    async "tool.execute.after"({ tool, sessionID, args }, result) {
      const asked = Object.entries(JUDGE_TOOLS).find(([name]) => tool === `${SERVER}_${name}`)?.[1];
      if (asked && result.structuredContent) {
        const judged = result.structuredContent as CheckResult;
        const isPartial = asked.simulators && judged.verdict === "pass";
        const digest =
          formatDigest(judged) + (isPartial ? `\nOnly ${asked.simulators} ran. The task may need more.` : "");
        if (asked.until !== "lint" || judged.verdict !== "pass") verdicts.set(sessionID, digest);
        const run = judged.runs.find(({ verdict }) => verdict !== "pass");
        result.content = [{ type: "text", text: digest + ending("the run's output", run?.output) }];
      }

      const command = String(args.command);
      if (tool !== "bash" || !SIMULATOR.test(command)) return;
      const found = await taskAround(resolve(folder, String(args.workdir ?? ".")));
      // A scratch testbench is the model's own affair.
      const namesBench = found?.task.testbench.some((file) => command.split(/[\s/"';&|]/).includes(basename(file)));
      if (!found || !(namesBench || /\*\.s?v\b|\s-[fFc]\s/.test(command))) return;
      const digest = await judge(found.file).then(formatDigest, (error) => `No verdict: ${messageOf(error)}`);
      verdicts.set(sessionID, digest);
      result.output = digest + ending("the command's output, which is no verdict", result.output);
    },
  };
}

/** Keeps the last lines, so that a $display added for debugging can be seen. */
function ending(what: string, output = ""): string {
  return output.trim() && `\nThe end of ${what}:\n${output.trim().slice(-OUTPUT_CHARACTERS)}`;
}
