// The judge, inside the workbench. `--serve`, `--regress` and `--merge` answer the host; otherwise it is `airlab check`
// for a shell.

import { setMaxListeners } from "node:events";
import { json } from "node:stream/consumers";
import { parseArgs } from "node:util";
import type { Keeper } from "../../../src/shared/check/kept-file.ts";
import type { JudgeOptions } from "../../../src/shared/check/options.ts";
import { formatDigest, formatResult } from "../../../src/shared/check/report.ts";
import { exitCodeOf } from "../../../src/shared/check/result.ts";
import { type JudgeReply, type JudgeRequest, requireWireFormat, snapshotOf } from "../../../src/shared/check/wire.ts";
import { AirlabError, badInput, Exit, messageOf } from "../../../src/shared/error.ts";
import { runFlags, withFlags } from "../../../src/shared/task/flags.ts";
import { findTask } from "../../../src/shared/task/load.ts";
import { takeSnapshot } from "../../../src/shared/task/snapshot.ts";
import { judge } from "../../../src/workbench/judge/judge.ts";
import { compileLibrary } from "../../../src/workbench/judge/library-smoke.ts";
import { askLocalFusesoc } from "../../../src/workbench/judge/local-cores.ts";
import { emit } from "../../../src/workbench/judge/outside/emit.ts";
import { judgeResults } from "../../../src/workbench/judge/outside/results.ts";
import { hasLandlock } from "../../../src/workbench/judge/run/landlock.ts";
import { serveMerge, serveRuns } from "../../../src/workbench/regress/serve.ts";

const stopping = new AbortController();
const { signal } = stopping;
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => stopping.abort());
setMaxListeners(0, signal);
const reply = (line: JudgeReply): void => console.log(JSON.stringify(line));

async function serve(): Promise<void> {
  const request = (await json(process.stdin)) as JudgeRequest;
  reply({ pid: process.pid });
  requireWireFormat(request.format);
  if (request.options.guardsCache && !(await hasLandlock())) return reply({ noLandlock: true });
  const keep: Keeper | undefined = request.keeps ? (piece) => reply({ piece }) : undefined;
  const options: JudgeOptions = { ...request.options, keep, signal, progress: (progress) => reply({ progress }) };
  const [snapshot, { handOff }] = [snapshotOf(request), request];
  if (!handOff) return reply({ result: await judge(snapshot, options) });
  reply({ result: await (handOff.logs ? judgeResults : emit)(snapshot, handOff, options) });
}

function readArguments() {
  const [flag, text] = [{ type: "boolean" }, { type: "string" }] as const;
  const texts = { ...text, multiple: true } as const;
  const keys = { pass: text, fail: text, finish: text, excuse: texts, waive: texts, smoke: flag };
  try {
    return parseArgs({
      allowPositionals: true,
      options: {
        json: flag,
        digest: flag,
        lint: flag,
        warnings: flag,
        top: text,
        library: text,
        waves: text,
        test: text,
        seed: text,
        coverage: flag,
        ...keys,
      },
    });
  } catch (error) {
    throw badInput(
      messageOf(error),
      "Usage: judge [DIR | FILE...] [--top NAME] [--pass PATTERN] [--finish FILE:LINE] [--test NAME] [--seed N] [--coverage] [--lint] [--waves FILE] [--json | --digest]",
    );
  }
}

async function check(): Promise<void> {
  const { values, positionals } = readArguments();
  if (values.library) return compileLibrary(values.library);
  const snapshot = takeSnapshot(withFlags(await findTask(positionals, values.top, undefined, askLocalFusesoc), values));
  const result = await judge(snapshot, {
    until: values.lint ? "lint" : undefined,
    waves: values.waves,
    ...runFlags(values),
    signal,
    progress: ({ text }) => values.json || values.digest || console.error(text),
  });
  if (values.json) console.log(JSON.stringify(result, null, 2));
  else console.log(values.digest ? formatDigest(result) : formatResult(result, values));
  process.exitCode = exitCodeOf(result.verdict);
}

const service = new Map([
  ["--serve", serve],
  ["--regress", () => serveRuns(process.stdin, reply, stopping).finally(() => process.stdin.destroy())],
  ["--merge", () => serveMerge(process.stdin, reply)],
]).get(process.argv[2] ?? "");
void (service ?? check)().catch((thrown: unknown) => {
  const { message, remedy, exitCode } =
    thrown instanceof AirlabError
      ? thrown
      : new AirlabError(messageOf(thrown), "Check the free space in /tmp and HOME.", Exit.couldNotRun);
  if (service) reply({ error: { message, remedy, exitCode } });
  else console.error(`${message}\n${remedy}`);
  process.exitCode = exitCode;
});
