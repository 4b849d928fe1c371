import type { MarkKind } from "../instrument/marks.ts";

/** How far the testbench got, by the indexes of its survey. */
export class Footprints {
  /** Each check that ran, with its last step of `Checked`. */
  readonly checks = new Map<number, number>();
  /** Each thread that began, with the number of its instances that are not done. */
  readonly threads = new Map<number, number>();
  /** The calls that lead to an end of the run, latest last. */
  readonly calls = new Set<number>();
  /** The deadlines that came before the work that they raced. */
  readonly missed = new Set<number>();
  /** The speakers that have printed. */
  readonly spoken = new Set<number>();
  #lastDone?: number;

  note(kind: MarkKind, index: number, step: number): void {
    if (kind === "done") this.#lastDone = index;
    if (kind === "joined" && this.#lastDone === index) this.missed.add(index);
    if (kind === "ran") this.checks.set(index, step);
    else if (kind === "begun" || kind === "done")
      this.threads.set(index, (this.threads.get(index) ?? 0) + (kind === "begun" ? 1 : -1));
    else if (kind === "via") {
      this.calls.delete(index);
      this.calls.add(index);
    }
  }
}
