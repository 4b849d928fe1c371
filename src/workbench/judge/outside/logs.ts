import { gunzipSync } from "node:zlib";
import { badInput } from "../../../shared/error.ts";
import { printable } from "../../../shared/text/printable.ts";
import type { RecordedRun } from "../simulators/simulator.ts";
import { inPlainWords } from "./vendors.ts";

const HEAD = /^airlab-log (\w+) (\S+) (\S+)(?: (.*))?\n/;
const TAIL = /\nairlab-exit (\d+)\n*$/;
/** Of `timeout`. */
const TIMED_OUT = 124;
const RUN_AGAIN = "Run run.sh again, and bring back the whole of its results folder.";

/** The logs that one simulator's run script left. None is read unless it is whole, and of the files that `seal` stands for. */
export class OutsideLogs {
  /** What the user added to the compiler's command. */
  flags = "";

  constructor(
    private readonly logs: Record<string, string>,
    private readonly simulator: string,
    private readonly seal: string,
    private readonly otherSources: Error,
  ) {}

  read(name: string): RecordedRun {
    const { text, ending } = this.asPrinted(name);
    return { text: inPlainWords(this.simulator, text), ending };
  }

  private asPrinted(name: string): RecordedRun {
    const file = `${this.simulator}/${name}.log`;
    const refuse = (why: string): Error => badInput(printable(`The log ${file} ${why}.`), RUN_AGAIN);
    const packed = this.logs[file.normalize()];
    if (packed === undefined) throw refuse("is missing");
    const text = new TextDecoder().decode(gunzipSync(Buffer.from(packed, "base64"))).replaceAll("\r\n", "\n");
    const [head = "", seal, simulator, own, flags = ""] = HEAD.exec(text.slice(0, 10_000)) ?? [];
    if (!head) throw refuse("was not written by run.sh");
    if (simulator !== this.simulator || own !== name) throw refuse(`is of another run: ${simulator}/${own}`);
    if (seal !== this.seal) throw this.otherSources;
    const [tail, code] = TAIL.exec(text.slice(-100)) ?? [];
    if (!tail) throw refuse("has no end: the run was cut off, or is still going");
    this.flags ||= flags;
    const exitCode = Number(code);
    return {
      text: text.slice(head.length, -tail.length),
      ending: { exitCode, stoppedBy: exitCode === TIMED_OUT ? "time" : undefined },
    };
  }

  /** Refuses the lot if any is of other files, even one that the judge would never ask for. */
  requireOwn(): void {
    for (const file of Object.keys(this.logs).filter((each) => each.startsWith(`${this.simulator}/`)))
      this.asPrinted(file.slice(this.simulator.length + 1, -".log".length));
  }
}
