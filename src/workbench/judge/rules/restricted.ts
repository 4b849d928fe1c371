import type { LineOrigin } from "../source/unit.ts";

/** Editable text outside the testbench, which must keep its hands off the testbench. */
export const isRestricted = (origin?: LineOrigin): boolean => origin?.editable === true && origin.role !== "testbench";

/** The rules are for what an agent writes, and `edit` is `design` unless the task says otherwise. */
export const UNLESS_OWN = "If you wrote it and it must stay, leave its file out of the task's `edit`.";
