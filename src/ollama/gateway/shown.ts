/** Keeps what a stream has shown, so that a second try at the reply does not show the same again. */
export class Shown {
  private sent = "";
  private matched = 0;
  private length = 0;

  /** The reply begins again. */
  rewind(): void {
    this.matched = 0;
  }

  /** Whether `more`, as the next part of this try, differs from what an earlier one showed there. */
  departs(more: string): boolean {
    const overlap = Math.min(more.length, this.length - this.matched);
    return overlap > 0 && !this.sent.startsWith(more.slice(0, overlap), this.matched);
  }

  /** Whether an earlier try showed more than this one has. */
  get isBehind(): boolean {
    return this.matched < this.length;
  }

  /** What to show for the next part. After a departure, this try is shown from its start, as a new paragraph. */
  next(more: string): string {
    if (this.departs(more)) {
      this.sent = this.sent.slice(0, this.matched) + more;
      this.matched = this.length = this.sent.length;
      return `\n\n${this.sent}`;
    }
    const fresh = more.slice(this.length - this.matched);
    this.sent += fresh;
    this.length += fresh.length;
    this.matched += more.length;
    return fresh;
  }
}
