import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import { UVM_SUMMARY } from "../instrument/marks.ts";
import type { Transcript } from "../run/transcript.ts";

export interface UvmEvidence extends Pick<Transcript, "uvmLines" | "realSummaries"> {
  /** The UVM package was compiled in. */
  hasUvm: boolean;
  /** Absent if the testbench did not finish. */
  finishTime?: string;
}

/** UVM exits with 0 whatever happened, and its counts can be reset, so every trace of an error counts. */
export function uvmFaults({ uvmLines, realSummaries, hasUvm, finishTime }: UvmEvidence): Diagnostic[] {
  const faults: Diagnostic[] = [];
  const tallies: Diagnostic[] = [];
  for (const line of uvmLines) {
    const [, level, file, number, time, text] =
      /UVM_(ERROR|FATAL) (?:(\S.*?)\((\d+)\) )?@ ([^:]*): (.*)/.exec(line) ?? [];
    if (level) {
      const place = file ? { file: file.replace(/^\.\//, ""), line: Number(number) } : {};
      const message = `${text?.slice(0, 400)} (time ${time})`;
      faults.push(finding(`uvm-${level.toLowerCase()}`, message, { ...place, confidence: "medium" }));
    }
    const [, fate, hidden, count] =
      /Number of (demoted|caught) (UVM_(?:ERROR|FATAL)) reports *: *([1-9]\d*)/.exec(line) ?? [];
    if (fate) faults.push(finding("uvm-demoted", `A report catcher ${fate} ${count} ${hidden} reports.`));
    const [, counted, total] = /^\W*(UVM_(?:ERROR|FATAL)) *: *([1-9]\d*)/.exec(line) ?? [];
    if (counted) tallies.push(finding("uvm-error", `UVM's summary counts ${total} of ${counted}.`));
  }
  if (faults.length + tallies.length > 0) return faults.length > 0 ? faults : tallies;

  const summaries = uvmLines.filter((line) => line.includes(UVM_SUMMARY)).length;
  if (finishTime === undefined || (!hasUvm && summaries === 0)) return [];
  if (summaries === 0) {
    const hint = "Let run_test() end the run, and keep the verbosity at UVM_LOW or above.";
    return [finding("uvm-summary", "The run ended without UVM's report summary.", { hint })];
  }
  if (summaries > 1) return [finding("uvm-summary", `The run printed ${summaries} UVM report summaries, not one.`)];
  if (hasUvm && realSummaries !== 1) return [finding("uvm-summary", "The report summary did not come from UVM.")];
  if (!["ERROR", "FATAL"].every((level) => uvmLines.some((line) => new RegExp(`UVM_${level} *: *0`).test(line)))) {
    return [finding("uvm-summary", "UVM's report summary lacks its counts of errors and fatals.")];
  }
  if (Number.parseFloat(finishTime) > 0) return [];
  return [
    finding("uvm-no-time", "The UVM test ended at time 0.", { hint: "Raise an objection in the test's run_phase." }),
  ];
}
