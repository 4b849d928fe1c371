/**
 * What the added statements print.
 *
 * event: a checkpoint was reached. held: an assertion passed, and not vacuously. open, close: round an editable file's
 * output. summary: before UVM's own summary. final: a final block of the testbench has begun. say, hush: round a
 * speaker's output. copy: like say, for text that the run itself does not show. ran: a check was made. begun, done: of
 * a thread. via: a task that ends the run is called. joined: a fork with a deadline has a winner.
 */
export type MarkKind = (typeof LINE_MARKS | typeof INLINE_MARKS)[number];
/** A line end follows each of these, so that the simulator's next message still starts a line. */
export const LINE_MARKS = ["event", "held", "hush", "ran", "begun", "done", "via", "joined"] as const;
export const INLINE_MARKS = ["open", "close", "summary", "final", "say", "copy"] as const;
export const mark = (secret: string, kind: MarkKind, rest = ""): string => `{${secret} ${kind} ${rest}}`;

/** How far a check has got. A comparison that gives x takes neither side, so it cannot fail. */
export const Checked = { onlyUnknown: 1, known: 2, unknownAgain: 3 } as const;

export const UVM_SUMMARY = "--- UVM Report Summary ---";

/** Starts the label of each `cover` that airlab adds, which is no goal of the user's. */
export const TWIN = "airlab_twin";
