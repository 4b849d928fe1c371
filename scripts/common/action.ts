import { mkdir } from "node:fs/promises";
import type { Command } from "commander";
import { createJob, type Job } from "../../src/host/job.ts";
import { requireApproved } from "../../src/host/lab/approval/review.ts";
import { type Needs, openSite, type Site } from "../../src/host/lab/site.ts";
import { type Lab, openLab } from "../../src/host/provision/lab-file/lab-file.ts";
import { explain } from "./explain.ts";
import { clearLine, printableLines, progressPrinter } from "./output.ts";

export interface CommonOptions {
  lab?: string;
  workspace?: string;
  json?: boolean;
}

/** What a command gets. */
export interface Call<Options> {
  job: Job;
  args: string[];
  options: Options & CommonOptions;
  /** It is refused while a change to it waits for approval. */
  lab(): Promise<Lab>;
  site(needs?: Needs): Promise<Site>;
}

/** What a command gives: `json` is printed under --json, and `text` otherwise. */
export interface CommandResult {
  json?: object;
  text?: string;
  exitCode?: number;
}

const INTERRUPTED = 130;

/** Turns a function into a command's action. This is the one place that prints results and errors. */
export function action<Options = object>(
  run: (call: Call<Options>) => Promise<CommandResult>,
): (this: Command) => Promise<void> {
  return async function () {
    const options = this.optsWithGlobals<Call<Options>["options"]>();
    const job = createJob({ progress: progressPrinter(), signal: interruption() });
    const lab = async () => requireApproved(job, await openLab(options.lab, undefined, options.workspace));
    // Others on the machine must not read it. A command that needs it says so if it cannot be made.
    await mkdir(job.home.root, { recursive: true, mode: 0o700 }).catch(() => {});
    try {
      const outcome = await run({
        job,
        args: this.args,
        options,
        lab,
        site: async (needs) => openSite(job, await lab(), needs),
      });
      const output = options.json ? outcome.json && JSON.stringify(outcome.json, null, 2) : outcome.text?.trimEnd();
      if (output) console.log(output);
      process.exitCode = outcome.exitCode ?? 0;
    } catch (error) {
      const { message, remedy, exitCode } = job.signal.aborted
        ? {
            message: "Interrupted. Nothing was left half done.",
            remedy: "Run it again to go on.",
            exitCode: INTERRUPTED,
          }
        : explain(error);
      if (process.env.AIRLAB_DEBUG) console.error(error);
      console.error(clearLine(process.stderr) + printableLines(`airlab: ${message}\n${remedy}`));
      if (options.json) console.log(JSON.stringify({ error: { message, remedy } }, null, 2));
      process.exitCode = exitCode;
    }
  };
}

/** The first Ctrl-C asks for a clean stop. One that comes a while later ends the process at once. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  const stop = () => {
    // npm passes on the Ctrl-C that this process also gets from the terminal.
    if (firstAt && Date.now() - firstAt > 2000) process.exit(INTERRUPTED);
    firstAt ||= Date.now();
    controller.abort();
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
  // A reader such as `head` has gone.
  process.stdout.on("error", () => controller.abort());
  process.stderr.on("error", () => {});
  return controller.signal;
}
