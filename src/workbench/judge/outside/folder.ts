import { readFileSync } from "node:fs";
import { join, posix, relative, resolve } from "node:path";
import { isMadeUp } from "../../../shared/check/result.ts";
import { IMAGE } from "../../../shared/policy/image.ts";
import { hashOf, splitHash } from "../../../shared/system/hash.ts";
import { isInside } from "../../../shared/system/inside.ts";
import { C_SOURCE, VERILOG } from "../../../shared/task/kinds.ts";
import type { Task } from "../../../shared/task/schema.ts";
import type { TaskSnapshot } from "../../../shared/task/snapshot.ts";
import { folderNameOf, SEED } from "../../../shared/task/tests.ts";
import { argumentsOf } from "../../../shared/task/tool-flags.ts";
import { shellWord } from "../../../shared/text/shell-quote.ts";
import { takesSeed } from "../examine.ts";
import { type Program, programTexts } from "../instrument/program.ts";
import type { JudgeJob } from "../job.ts";
import { withoutBom } from "../run/run-folder.ts";
import { benchTimescale } from "../simulators/icarus.ts";
import type { Conditions, Simulator, Texts } from "../simulators/simulator.ts";
import { planForeign } from "./foreign-plan.ts";
import { PROBE_TOP, type ProbeName, probesFor, probeText } from "./probe.ts";

/** One build of a task, and the tests that run it. */
export interface OutsideBuild {
  program: Program;
  tests: { name: string; task: Task }[];
  /** Lines of Verilator's configuration. */
  config: string[];
}

/** All that one simulator reads of a hand-off. */
export interface OutsideShare {
  files: Map<string, Buffer>;
  /** Stands for those files. The run script begins each log with it. */
  seal: string;
  probes: ProbeName[];
}

const hexOf = (content: string | Buffer): string => splitHash(hashOf(content)).hex;

export const runName = (test: string, { seed, powerup }: Conditions): string =>
  `run.${folderNameOf(test)}.${seed}${isMadeUp(powerup) ? `.from-${powerup}` : ""}`;

/** Simulators that are given the same text share one copy. */
export const buildName = (texts: Texts, top: string): string =>
  `${top.replace(/\W/g, "_").slice(0, 60)}-${hexOf(JSON.stringify([...texts])).slice(0, 8)}`;

/** Every run that the judge could ask for. Which of them it does depends on how the earlier ones went. */
function conditionsOf(simulator: Simulator, task: Task): Conditions[] {
  const seeds = takesSeed(simulator, task) ? task.seeds : task.seeds.slice(0, 1);
  if (simulator.fourState) return seeds.map((seed) => ({ seed, powerup: "unknown" }));
  const madeUp = task.powerup === "zero" ? [] : (["one", "random"] as const);
  return [
    ...seeds.map((seed): Conditions => ({ seed, powerup: "zero" })),
    ...madeUp.map((powerup) => ({ seed: seeds[0] ?? 1, powerup })),
  ];
}

/** The task's folder in the hand-off: deep enough for its paths that climb, and with no more of the user's path. */
function cwdOf({ task, files, folders }: TaskSnapshot): string {
  const paths = [...files.keys(), ...folders, ...task.include].map((name) => resolve(task.folder, name));
  let top = task.folder;
  while (!paths.every((path) => isInside(top, path))) top = resolve(top, "..");
  return posix.join("files", relative(top, task.folder));
}

/** The files for one simulator. The same task and secret give the same bytes. */
export function shareOf(job: JudgeJob, simulator: Simulator, builds: OutsideBuild[]): OutsideShare {
  const { snapshot } = job;
  const { task } = snapshot;
  const cwd = cwdOf(snapshot);
  const foreign = planForeign(job, simulator.name, cwd);
  const files = new Map([["run.sh", readFileSync(join(IMAGE.share, "run-outside.sh"))], ...foreign.files]);
  for (const [name, bytes] of snapshot.files) {
    // The Verilog is under sources/, and what is editable must not become native code.
    const isCode = C_SOURCE.test(name) || /\.h(h|pp|xx)?$/i.test(name) ? task.edit.includes(name) : VERILOG.test(name);
    if (!isCode) files.set(posix.join(cwd, name), withoutBom(bytes));
  }

  const line = (...words: (string | number)[]): string => words.map((word) => shellWord(`${word}`)).join(" ");
  const own = simulator.name === "verilator" || simulator.name === "icarus" ? task.flags[simulator.name] : [];
  const build = (name: string, texts: Texts, top: string, timescale = "1ps/1ps", config: string[] = []): string => {
    for (const [file, text] of texts) files.set(`sources/${name}/${file}`, Buffer.from(text));
    files.set(`sources/${name}/files.f`, Buffer.from([...texts.keys(), ""].join("\n")));
    if (config.length === 0) return line("build", name, top, timescale, ...argumentsOf(own));
    files.set(`sources/${name}/airlab.vlt`, Buffer.from(["`verilator_config", ...config, ""].join("\n")));
    return line("build", name, top, timescale, ...argumentsOf(own), "airlab.vlt");
  };
  const probes = probesFor(
    task,
    builds.map(({ program }) => program.unit),
  );
  const probe = new Map([["airlab_part0.sv", probeText(probes)]]);
  const plan = [
    `# What run.sh does for ${simulator.name}.`,
    line("folders", cwd, ...snapshot.folders.toSorted().map((folder) => posix.join(cwd, folder))),
    `has_c=${foreign.commands.length > 0 ? "yes" : ""}`,
    `link_flags=${line(task.flags.c.filter((flag) => flag.startsWith("-l")).join(" "))}`,
    `build_c() {\n${[[":"], ...foreign.commands].map((words) => `  ${line(...words)}`).join(" &&\n")}\n}`,
    ...builds.flatMap(({ program, tests, config }) => {
      const [texts, top] = [programTexts(program), tests[0]?.task.top ?? task.top];
      return [
        build(buildName(texts, top), texts, top, task.timescale ?? benchTimescale(program.unit), config),
        ...tests.flatMap(({ name, task: keys }) =>
          conditionsOf(simulator, keys).map((each) => {
            const plusargs = keys.plusargs.map((arg) => arg.replace(SEED, `${each.seed}`));
            const run = line("run", runName(name, each), each.seed, each.powerup, Math.ceil(keys.timeout), ...plusargs);
            const env = Object.entries(keys.env).map((pair) => pair.join("="));
            return env.length > 0 ? `(${line("with", ...env)}; ${run})` : run;
          }),
        ),
      ];
    }),
    "has_c=",
    build(buildName(probe, "probe"), probe, PROBE_TOP),
    ...probes.map((name) => line("run", `probe.${name}`, 1, "unknown", 60, `+probe_${name}`)),
  ];
  files.set(`plans/${simulator.name}.sh`, Buffer.from(`${plan.join("\n")}\n`));

  // sha256sum's own way to write a name that has a backslash or a line end.
  const sumOf = ([name, bytes]: [string, Buffer]): string =>
    `${/[\\\n]/.test(name) ? "\\" : ""}${hexOf(bytes)}  ${name.replaceAll("\\", "\\\\").replaceAll("\n", "\\n")}\n`;
  const sums = [...files].map(sumOf).sort().join("");
  files.set(`plans/${simulator.name}.sha256`, Buffer.from(sums));
  return { files, seal: hexOf(sums), probes };
}
