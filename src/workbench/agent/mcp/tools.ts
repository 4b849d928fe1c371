import type { JudgeOptions } from "../../../shared/check/options.ts";

/** The server's name in OpenCode, which puts it before each tool's: sim_run_lint. */
export const SERVER = "sim";

export interface JudgeTool extends Pick<JudgeOptions, "until" | "simulators" | "coverage"> {
  description: string;
}

/** The tools that ask the judge. One that names a simulator is offered only where that is installed. */
export const JUDGE_TOOLS: Record<string, JudgeTool> = {
  run_lint: { description: "Find syntax and elaboration errors. It is quick, and runs nothing.", until: "lint" },
  run_iverilog: {
    description: "Run the testbench on Icarus: quick, with x and z, but no concurrent assertions.",
    until: "run",
    simulators: ["icarus"],
  },
  run_verilator: {
    description: "Run the testbench on Verilator: slower to compile, with assertions and classes, but no x.",
    until: "run",
    simulators: ["verilator"],
  },
  run_sukimasim: { description: "Run the testbench on sukimasim.", until: "run", simulators: ["sukimasim"] },
  run_coverage: {
    description: "List what the testbench leaves uncovered.",
    until: "run",
    simulators: ["verilator"],
    coverage: { gaps: 15 },
  },
  run_sva: {
    description: "The task's whole check: every simulator, coverage, and whether the checks catch injected bugs.",
  },
};

export const WAVES_TOOL = "read_waves";
export const LOOKUP_TOOL = "lookup";
