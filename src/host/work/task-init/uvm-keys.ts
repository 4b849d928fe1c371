import { some } from "../../../shared/text/some.ts";
import type { TaskDraft } from "./draft.ts";

/** The library, and a test to run if run_test() names none. */
export function uvmKeys(code: string): TaskDraft {
  const classes = [...code.matchAll(/(\bvirtual\s+)?\bclass\s+(\w+)\s+extends\s+(\w+)/g)];
  const tests = new Set(["uvm_test"]);
  for (const base of tests) for (const [, , name = "", parent] of classes) if (parent === base) tests.add(name);
  const runnable = classes.flatMap(([, isVirtual, name = ""]) => (tests.has(name) && !isVirtual ? name : []));
  const [first, ...others] = runnable.toSorted((a, b) => Number(/base/.test(a)) - Number(/base/.test(b)));
  const isNamed = /\brun_test\s*\(\s*"\w/.test(code);
  return {
    keys: { libraries: ["uvm"], ...(first && !isNamed && { plusargs: [`+UVM_TESTNAME=${first}`] }) },
    remarks: [
      "It needs UVM in lab.yaml: see docs/projects.md.",
      ...(others.length > 0 && !isNamed ? [`Other UVM tests: ${some(others, 20)}.`] : []),
    ],
  };
}
