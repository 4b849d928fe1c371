/**
 * What the added statements print.
 *
 * event: a checkpoint was reached. held: an assertion passed, and not vacuously. open, close: round an editable file's
 * output. summary: before UVM's own summary. final: a final block of the testbench has begun.
 */
export type MarkKind = "event" | "held" | "open" | "close" | "summary" | "final";
export const mark = (secret: string, kind: MarkKind, rest = ""): string => `{${secret} ${kind} ${rest}}`;

export const UVM_SUMMARY = "--- UVM Report Summary ---";
