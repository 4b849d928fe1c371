import { type Diagnostic, finding } from "../../../shared/check/result.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import { MAY_HIDE } from "../../../shared/task/tool-flags.ts";
import { some } from "../../../shared/text/some.ts";
import { configOf } from "../simulators/verilator/waiver-files.ts";

const LISTED = 12;
const HIDING_PLUSARG = /^\+uvm_set_(severity|action)=/i;
const CHOOSES_TESTS = /^(COCOTB_(TESTCASE|TEST_FILTER|RESOLVE_X)|TESTCASE)$/;

const listed = (items: string[]): string => some([...new Set(items)], LISTED);

/** Names each setting under which a failure could go unseen, and each option that was left out. */
export function settingNotes(snapshot: TaskSnapshot): Diagnostic[] {
  const { task } = snapshot;
  const note = (code: string, message: string, file?: string): Diagnostic =>
    finding(code, message, { severity: "note", file });
  const config = configOf(snapshot).filter(({ name }) => name === "lint_off");
  const hiding = [
    ...Object.values(task.flags)
      .flat()
      .filter((flag) => MAY_HIDE.test(flag)),
    ...task.plusargs.filter((arg) => HIDING_PLUSARG.test(arg)),
    ...Object.entries(task.env).flatMap(([name, value]) => (CHOOSES_TESTS.test(name) ? `${name}=${value}` : [])),
  ];
  return [
    ...(hiding.length > 0 ? [note("waived", `A failure could go unseen under ${listed(hiding)}.`)] : []),
    ...task.waivers.flatMap((file) => {
      const rules = config.flatMap((each) =>
        each.file === file ? (each.options.rule?.replaceAll('"', "") ?? "all lint") : [],
      );
      return rules.length > 0 ? note("waived", `${file} waives ${listed(rules)}.`, file) : [];
    }),
    ...task.notes.map(({ file, skipped }) =>
      note("skipped-option", `Left out of ${file}, as changing no result: ${listed(skipped)}`, file),
    ),
  ];
}
