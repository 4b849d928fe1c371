import { mayReport } from "../bench/failure-words.ts";
import { INLINE_MARKS, LINE_MARKS, type MarkKind, UVM_SUMMARY } from "../instrument/marks.ts";
import { Footprints } from "./footprints.ts";

/** Something that a simulator itself said during a run. */
export interface RunMessage {
  severity: "error" | "warning";
  code: string;
  message: string;
  /** The text that holds its place in a part. */
  place?: string;
}

/** A line that reports a failure in words. */
export interface Report {
  speaker: number;
  text: string;
  isExcused: boolean;
  /** It came after the $finish, in the same time step. */
  isLate?: boolean;
  /** Of the string, if C printed it. There is then no speaker. */
  place?: { file: string; line: number };
}

/** All that is kept of a run's output. Its size is bounded, however much the run prints. */
export interface Transcript {
  events: { checkpoint: number; time: string }[];
  /** Sites of assertions that passed non-vacuously. */
  held: Set<number>;
  /** Sites that were reached, even after `events` was full. */
  reached: Set<number>;
  messages: RunMessage[];
  reports: Report[];
  footprints: Footprints;
  /** When the testbench first printed the pass pattern. */
  passSeen: "running" | "final" | false;
  /** The first line that matched the fail pattern. */
  failLine?: string;
  /** UVM's errors and summaries. */
  uvmLines: string[];
  /** How many summaries came from the UVM library's own code. */
  realSummaries: number;
  /** Which of the lists above has the failure that came first, and its simulation time if that shows. */
  firstFailure?: { in: "events" | "reports" | "uvmLines" | "messages"; time?: string };
  excerpt: string;
}

export interface Listening {
  secret: string;
  pass?: RegExp;
  fail?: RegExp;
  readLine(line: string): RunMessage | undefined;
  /** The line is the simulator's: a banner, or a remark that may quote names that an editable file chose. */
  isNotTestbench(line: string): boolean;
  /** The checkpoint is a $finish that may end the run; any other that is reached is a failure. */
  isFinish(checkpoint: number): boolean;
  reportIn(line: string, speakers: number[]): Report | undefined;
  /** The same for a line that no speaker has a share in. */
  foreignReportIn?(line: string): Report | undefined;
  /** Further text for which `readLine` must be asked. */
  notable?: RegExp;
  /** What is reached or said at this time is no failure. */
  isTooEarly(time: string, checkpoint?: number): boolean;
  /** Stop the run after this many failures. */
  maxFailures: number;
  /** Gets all that the run itself prints. */
  copyTo?(text: string): void;
}

/** Whose text it is. A copy is of text that the run does not show. */
type Side = "own" | "guest" | "copy";

const MAX_KEPT = 100;
const MAX_LINE = 2 ** 16;
const EXCERPT = 4096;
const UVM_ERROR = /\bUVM_(ERROR|FATAL) (\S.*\(\d+\) )?@ /;
const UVM_REPORT = /^\W*UVM_(ERROR|FATAL) *: *\d+\s*$|Number of (demoted|caught) UVM_|\[UVM\/REPORT\/SERVER\]/;
const SCOPE_LINE = /^\s+Time: (\d+) +Scope: /;

/** Reads a run's output as it comes, and keeps the testbench's text apart from that of editable files. */
export class TranscriptReader {
  private readonly found: Transcript = {
    events: [],
    held: new Set(),
    reached: new Set(),
    messages: [],
    reports: [],
    footprints: new Footprints(),
    passSeen: false,
    uvmLines: [],
    realSummaries: 0,
    excerpt: "",
  };
  private readonly marks: RegExp;
  private readonly notable: RegExp;
  private readonly counts = new Map<string, number>();
  private readonly unfinished = { own: "", guest: "", copy: "" };
  /** The speakers that have a share in each unfinished line. */
  private readonly heard: Record<Side, number[]> = { own: [], guest: [], copy: [] };
  /** Innermost last: a function that is called for an argument may print too. */
  private readonly speaking: { speaker?: number; isCopy: boolean }[] = [];
  private pending = "";
  private guestDepth = 0;
  private failures = 0;
  /** The time at which a speaker last spoke. */
  private spokenAt?: string;
  /** Verilator runs on after $finish, to the end of the time step. What it prints until the final blocks is no result. */
  private phase: "running" | "finished" | "final" = "running";
  private tail = "";
  private skipped = 0;

  constructor(private readonly listening: Listening) {
    const form = (kinds: readonly string[]): string => `(${kinds.join("|")}) (\\d*) ?(.{0,200}?)\\}`;
    this.marks = new RegExp(`\\{${listening.secret} (?:${form(LINE_MARKS)}\\n|${form(INLINE_MARKS)})`, "g");
    this.notable = new RegExp(`${listening.secret}|airlab_part|UVM[_ ]|%[EWF]|ERROR|FATAL|WARNING|TIMEOUT`);
  }

  /** False once enough has failed that the run may be stopped. */
  read(text: string): boolean {
    this.pending += text;
    let cut = this.pending.lastIndexOf("\n") + 1;
    if (this.pending.length - cut > MAX_LINE) {
      // An endless line is read in pieces, but never cut inside a mark.
      const brace = this.pending.slice(-300).indexOf("{");
      cut = this.pending.length - (brace < 0 ? 0 : 300 - brace);
      const open = this.pending.lastIndexOf(`{${this.listening.secret}`, cut - 1);
      if (open > cut - 300) cut = open;
    }
    this.readBlock(this.pending.slice(0, cut));
    this.pending = this.pending.slice(cut);
    return !this.hasEnough();
  }

  /** For output that has ended already. */
  readAll(text: string): Transcript {
    for (let at = 0; at < text.length && this.read(text.slice(at, at + MAX_LINE)); ) at += MAX_LINE;
    return this.end();
  }

  end(): Transcript {
    this.readBlock(this.pending);
    for (const side of ["own", "guest", "copy"] as const) this.readLine(this.unfinished[side], side);
    const gap = this.skipped > 0 ? `\n[${this.skipped} characters left out]\n` : "";
    return { ...this.found, excerpt: this.found.excerpt + gap + this.tail };
  }

  private hasEnough(): boolean {
    return this.failures >= this.listening.maxFailures;
  }

  private fail(list: NonNullable<Transcript["firstFailure"]>["in"], time?: string): void {
    this.failures++;
    this.found.firstFailure ??= { in: list, time: time?.trim() || undefined };
  }

  private enter(phase: "finished" | "final"): void {
    this.readLine(this.unfinished.own, "own");
    this.unfinished.own = "";
    this.phase = phase;
  }

  private readBlock(block: string): void {
    let done = 0;
    for (const match of block.matchAll(this.marks)) {
      this.readText(block.slice(done, match.index));
      done = match.index + match[0].length;
      if (this.hasEnough()) return;
      const [kind, index, rest = ""] = match[1] ? match.slice(1, 4) : match.slice(4);
      this.readMark(kind as MarkKind, Number(index), rest.trim());
    }
    this.readText(block.slice(done));
  }

  private readMark(kind: MarkKind, index: number, rest: string): void {
    const { found, listening } = this;
    if (kind === "say") found.footprints.spoken.add(index);
    if (kind === "say" || kind === "copy") this.spokenAt = rest;
    if (kind === "open") this.guestDepth++;
    else if (kind === "close") this.guestDepth = Math.max(0, this.guestDepth - 1);
    else if (kind === "say" || kind === "copy")
      this.speaking.push({ speaker: listening.isTooEarly(rest) ? undefined : index, isCopy: kind === "copy" });
    else if (kind === "hush") this.speaking.pop();
    else if (kind === "final") this.enter("final");
    else if (kind === "summary") found.realSummaries++;
    else if (kind === "held") found.held.add(index);
    else if (kind !== "event") {
      if (kind !== "via" || this.phase === "running") found.footprints.note(kind, index, Number(rest));
    } else if (!listening.isTooEarly(rest, index)) {
      if (!found.reached.has(index) || found.events.length < MAX_KEPT)
        found.events.push({ checkpoint: index, time: rest });
      found.reached.add(index);
      if (!listening.isFinish(index)) this.fail("events", rest);
      else if (this.phase === "running") this.enter("finished");
    }
  }

  private readText(text: string): void {
    if (this.hasEnough() || text === "") return;
    const { speaker, isCopy } = this.speaking.at(-1) ?? {};
    const side = isCopy ? "copy" : this.guestDepth > 0 ? "guest" : "own";
    const heard = this.heard[side];
    const hear = (): unknown => speaker === undefined || heard.includes(speaker) || heard.push(speaker);
    const whole = this.unfinished[side] + text;
    const cut = whole.lastIndexOf("\n") + 1;
    const { pass, fail } = this.listening;
    const isDull =
      !((speaker !== undefined || heard.length > 0 || this.listening.foreignReportIn) && mayReport(whole)) &&
      !this.listening.notable?.test(whole) &&
      !this.notable.test(whole) &&
      (this.found.passSeen || !pass?.test(whole)) &&
      (this.found.failLine !== undefined || !fail?.test(whole));
    let read = cut;
    if (!isDull) {
      read = 0;
      while (read < cut && !this.hasEnough()) {
        const end = whole.indexOf("\n", read);
        hear();
        this.readLine(whole.slice(read, end), side);
        read = end + 1;
      }
    }
    if (isDull && cut > 0) heard.length = 0;
    if (cut < whole.length) hear();
    if (!isCopy) this.keep(this.hasEnough() ? whole.slice(this.unfinished[side].length, read) : text);
    this.unfinished[side] = this.hasEnough() ? "" : whole.slice(cut);
    if (this.unfinished[side].length > MAX_LINE) {
      this.readLine(this.unfinished[side], side);
      this.unfinished[side] = this.unfinished[side].slice(-1000);
    }
  }

  private readLine(line: string, side: Side): void {
    const { found, listening } = this;
    const speakers = this.heard[side].splice(0);
    // Icarus gives the time of an error on the line after it.
    const scope = SCOPE_LINE.exec(line);
    if (scope && found.firstFailure && this.failures === 1) found.firstFailure.time ??= scope[1];
    if (line === "" || scope) return;
    const report = speakers.length > 0 ? listening.reportIn(line, speakers) : listening.foreignReportIn?.(line);
    if (report && !report.isExcused) this.fail("reports", speakers.length > 0 ? this.spokenAt : undefined);
    if (report && this.hasRoom(`report ${report.isExcused} ${this.phase}`))
      found.reports.push({ ...report, isLate: this.phase === "finished" });
    if (side === "copy") return;

    const counts = side === "own" && this.phase !== "finished";
    if (counts && listening.pass?.test(line) && !listening.isNotTestbench(line))
      found.passSeen ||= this.phase === "final" ? "final" : "running";
    if (listening.fail?.test(line)) found.failLine ??= line.slice(0, 500);

    if (line.includes("UVM")) {
      const start = line.slice(0, 2000);
      if (UVM_ERROR.test(start)) {
        this.fail("uvmLines", /@ ([^:]{1,40}):/.exec(start)?.[1]);
        if (this.hasRoom("uvm-error")) found.uvmLines.push(start);
      } else if (side === "own" && (UVM_REPORT.test(start) || line.includes(UVM_SUMMARY)) && this.hasRoom("uvm")) {
        found.uvmLines.push(start);
      }
    }
    const message = listening.readLine(line);
    if (message?.severity === "error") this.fail("messages", /\(time (\d+)\)$/.exec(message.message)?.[1]);
    if (message && this.hasRoom(message.code))
      found.messages.push({ ...message, message: message.message.slice(0, 500) });
  }

  /** Each kind has its own quota, so a flood of warnings cannot push out an error. */
  private hasRoom(kind: string): boolean {
    this.counts.set(kind, (this.counts.get(kind) ?? 0) + 1);
    return (this.counts.get(kind) ?? 0) <= MAX_KEPT;
  }

  private keep(text: string): void {
    this.listening.copyTo?.(text);
    const room = EXCERPT - this.found.excerpt.length;
    this.found.excerpt += text.slice(0, room);
    const rest = this.tail + text.slice(room);
    this.tail = rest.slice(-EXCERPT);
    this.skipped += rest.length - this.tail.length;
  }
}
