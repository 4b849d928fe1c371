import type { LineOrigin } from "../source/unit.ts";

/** Editable text outside the testbench, which must keep its hands off the testbench. */
export const isRestricted = (origin?: LineOrigin): boolean => origin?.editable === true && origin.role !== "testbench";
