import type { Task } from "../../../shared/task/schema.ts";
import type { Unit } from "../source/unit.ts";

/** Ways to fail that only the simulator's own words show. A run of each proves that airlab can read those words. */
export const PROBES = {
  error: "$error",
  fatal: "$fatal",
  assert: "a failed assertion",
  property: "a failed concurrent assertion in a bound module",
  readmem: "$readmemh of a missing file",
  warning: "$warning",
} as const;
export type ProbeName = keyof typeof PROBES;

export const PROBE_TOP = "airlab_probe";
/** Printed just before the fault, so that a run which never started does not count as one that failed. */
export const PROBING = "airlab is probing";

export function probesFor(task: Task, units: Unit[]): ProbeName[] {
  const has = (word: RegExp): boolean =>
    units.some(({ parts }) => parts.some(({ tokens }) => tokens.some(({ text }) => word.test(text))));
  const isNeeded: Record<ProbeName, boolean> = {
    ...{ error: true, fatal: true, assert: true },
    property: has(/^(property|bind)$/),
    readmem: has(/^\$readmem/),
    warning: task.warnings === "fail",
  };
  return (Object.keys(PROBES) as ProbeName[]).filter((name) => isNeeded[name]);
}

export function probeText(probes: ProbeName[]): string {
  const bound = `module airlab_bound(input clk, input good);
  assert property (@(posedge clk) good);
endmodule
bind ${PROBE_TOP} airlab_bound bound(.clk(clk), .good(good));
`;
  return `module ${PROBE_TOP};
  reg clk = 0, good = 1;
  reg [7:0] memory[0:1];
  initial begin
    #1 $display("${PROBING}");
    if ($test$plusargs("probe_error")) $error("on purpose");
    if ($test$plusargs("probe_fatal")) $fatal(1, "on purpose");
    if ($test$plusargs("probe_assert")) assert (!good);
    if ($test$plusargs("probe_property")) good = 0;
    if ($test$plusargs("probe_readmem")) $readmemh("airlab_absent.hex", memory);
    if ($test$plusargs("probe_warning")) $warning("on purpose");
    #1 clk = 1;
    #1 $display("%h", memory[0]);
    $finish;
  end
endmodule
${probes.includes("property") ? bound : ""}`;
}
