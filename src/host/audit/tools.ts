import { badInput } from "../../shared/error.ts";
import { shortHash } from "../../shared/system/hash.ts";
import { shellQuote } from "../../shared/text/shell-quote.ts";
import { suggest } from "../../shared/text/suggest.ts";
import { STEPS } from "../../shared/workload/catalogue.ts";
import type { Step } from "../evidence.ts";
import type { Job } from "../job.ts";
import type { Boxes } from "../lab/engine/box.ts";
import type { LabConfig } from "../provision/lab-file/lab-schema.ts";
import type { LockedSupplies } from "../provision/supplies/locked.ts";
import { type Smoke, smokesOf } from "../provision/supplies/smoke.ts";
import { runLine } from "./exec-workload.ts";

const SMOKE_WITHIN_MS = 600_000;
const SHOWN_CHARACTERS = 400;
const NOT_INSTALLED = "not installed";

/** Splits `--only` into lab.yaml's steps and the workload's own. */
export function chooseSmokes(config: LabConfig, only?: string[]): { smokes: Smoke[]; left: string[]; rest?: string[] } {
  const all = smokesOf(config);
  const ids = all.map(({ id }) => id);
  const rest = only?.filter((id) => !ids.includes(id));
  const unknown = rest?.find((id) => !Object.hasOwn(STEPS, id));
  if (unknown === "sukimasim")
    throw badInput("sukimasim is not installed.", "Add it to lab.yaml, as docs/tools.md shows.");
  if (unknown !== undefined) {
    throw badInput(`The workload has no step "${unknown}".`, suggest(unknown, [...ids, ...Object.keys(STEPS)]));
  }
  const smokes = all.filter(({ id }) => only?.includes(id) ?? true);
  const left = all.filter((smoke) => !smokes.includes(smoke)).map(({ title }) => `${title} (left out)`);
  return { smokes, rest, left: config.sukimasim ? left : [...left, `sukimasim (${NOT_INSTALLED})`] };
}

/** One at a time, each in an empty folder and until all that it started has ended, so that an attempt has one owner. */
export async function runSmokes(
  job: Job,
  boxes: Boxes,
  smokes: Smoke[],
  onStep: (step: Step) => void,
): Promise<Step[]> {
  const steps: Step[] = [];
  for (const smoke of smokes) {
    const watcher = new OutputWatcher(smoke.expect);
    const parts = await runLine(job, boxes, {
      // A command that fails must fail the step, even in a pipe or on an earlier line.
      line: `cd "$(mktemp -d)" && exec bash -e -o pipefail -c ${shellQuote(smoke.line)}`,
      timeoutMs: SMOKE_WITHIN_MS,
      soakMs: 0,
      onOutput: (chunk) => watcher.add(chunk),
    });
    const step = assessSmoke(smoke, parts, watcher);
    steps.push(step);
    onStep(step);
  }
  return steps;
}

export function assessSmoke(
  { id, title, expect }: Smoke,
  parts: Step[],
  output: Pick<OutputWatcher, "end" | "found">,
): Step {
  const lacks = expect !== undefined && !output.found && `It did not print "${expect}".`;
  const fault = parts.length === 0 ? "It did not run." : parts.find(({ ok }) => !ok)?.detail || lacks;
  const end = output.end.trim().slice(-SHOWN_CHARACTERS);
  return {
    id,
    title,
    ok: !fault,
    detail: `${fault || "It exited with 0."}${end && ` Its output ends: ${end}`}`,
    ...(fault && { remedy: "A program that fails is quiet too. Try it in `airlab shell`, and correct lab.yaml." }),
    started: parts[0]?.started ?? 0,
    ended: parts.at(-1)?.ended ?? 0,
  };
}

/** Looks for a text in output of any length, and keeps only the end. */
export class OutputWatcher {
  found = false;
  end = "";
  readonly #decoder = new TextDecoder();

  constructor(private readonly wanted = "") {}

  add(chunk: Buffer): void {
    const text = this.end + this.#decoder.decode(chunk, { stream: true });
    this.found ||= text.includes(this.wanted);
    this.end = text.slice(-(this.wanted.length + SHOWN_CHARACTERS));
  }
}

/** For a report's versions. Content is all that airlab knows of a supply, so its hash stands for one. */
export function suppliedVersions(locked: LockedSupplies = {}): Record<string, string> {
  const versions = Object.entries(locked).map(([id, { hash }]) => [id, `sha256:${shortHash(hash)}`]);
  return { sukimasim: NOT_INSTALLED, ...Object.fromEntries(versions) };
}
