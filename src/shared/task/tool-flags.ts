import { badInput } from "../error.ts";
import { printable } from "../text/printable.ts";
import type { ToolFlags } from "./schema.ts";

/** The warnings that the verdict rests on. */
export const GUARDED_RULES = /^(USER(ERROR|FATAL)|MODDUP|ASSIGNIN|UNSUPPORTED)$/i;

const any = (...parts: string[]): RegExp => new RegExp(`^(${parts.join("|")})$`);

/** What a tool is given. A flag is known by its whole text, with its value. */
const PASSED: Record<keyof ToolFlags, RegExp> = {
  verilator: any(
    "--?(unroll-(count|limit|stmts)|(converge|error|expand|replication|constraint-array)-limit) \\d+",
    "--?(max-num-width|func-recursion-depth|inline-mult|output-split(-cfuncs)?) \\d+",
    "--?x-assign (0|1|fast|unique)",
    "--?(vpi|public-flat-rw|public-params)",
    "-O[0-3]|-fno-[a-z-]+|-Wall|--?W(no|warn|error)-([A-Z][A-Z\\d]+|lint|style)",
  ),
  icarus: any("-g(no-)?(specify|interconnect|xtypes|io-range-error|strict-[a-z-]+)", "-T ?(min|typ|max)"),
  c: any("-[DU][A-Za-z_]\\w*(=.*)?", "-std=(c|gnu)(\\+\\+)?\\d\\w", "-O[0-3s]", "-l(m|dl|rt|pthread)|-pthread"),
};

/** Of those, the ones under which a failure could go unseen. The result names them. */
export const MAY_HIDE = any("--?Wno-.*", "--?x-assign .*", "-gno-io-range-error", "-DNDEBUG.*");

/** What airlab does in any case. */
const DONE_ANYWAY = any(
  "--?sv|-sverilog|\\+sv|\\+systemverilogext\\+.*|-g20(09|12)|--?Wno-fatal",
  "--?(timing|assert|assert-case|relative-includes|binary|cc|exe|build|main)|-g(relative-include|assertions)",
);

const WITH_VALUE = [
  "-l|-log|-logfile|-o|--?Mdir|-work|-makelib|-cuname|-xmlibdirname|-nclibdirname|-snapshot|-access|-cm|-cm_\\w+|-covfile|-covdut",
  "-coverage|-covworkdir|-suppress|-nowarn|-errormax|-j|--?(build-jobs|verilate-jobs|threads|prefix|compiler)|--?MAKEFLAGS",
  "--?trace-(depth|max-\\w+|threads)|--?top|--?top-module|-s",
].join("|");

/** Options of any tool that change no result: logs, waves, coverage, licences, warnings and speed. */
const IDLE = any(
  `(${WITH_VALUE})[ =].*|-j\\d+`,
  "-assert (svaext|enable_diag)|-ntb_opts (dtm|rvm)|-sv(05|09|12|17)?compat|-mfcu|-sfcu|-incr|-Mupdate|-endlib|\\+v2k|-g200[15](-sv)?",
  "-(full64|64|64bit|lca|kdb|quiet|q|nologo|nocopyright|notice|line|licqueue|lic_noqueue|status|messages|V|R|clean|elaborate|optimize)",
  "-debug(_\\w+)?([+=].*)?|-linedebug|\\+acc(ess)?([+=].*)?|\\+(ncaccess|lint|warn|cover|vcs\\+lic|vcs\\+flush|error)([+=].*)?",
  "\\+(notimingchecks?|nospecify|no_notifier|memcbk|designfile|vpi|librescan)|-(notimingchecks|nospecify|lint|pedanticerrors|covoverwrite)",
  "--?(no-)?trace(-[a-z-]+)?|--?coverage(-[a-z]+)?|--?(quiet(-\\w+)?|stats|autoflush|no-decoration|report-unoptflat|hierarchical)",
  "-W[a-z][a-z-]*|-g|-fPIC|-m64",
);

const TAKES_VALUE = any(
  WITH_VALUE,
  "--?(unroll-\\w+|[a-z-]+-limit|max-num-width|func-recursion-depth|inline-mult|output-split(-cfuncs)?|x-assign|x-initial)",
  "-T|-assert|-ntb_opts|--?(default-)?language|--?timescale-override|-sv_lib",
);

/** The remedies for what has a key of its own, or could turn a failure into a pass. */
const REFUSED: [RegExp, string][] = [
  [/^(-G|-P|-pvalue)/, "Put it under `parameters`."],
  [/^(-D|\+define\+)/, "Put it under `defines`."],
  [/^(-I|\+incdir\+)/, "Put the folder under `include`."],
  [/override/, "It replaces the sources' own `timescale. Set `timescale`, which is for files that have none."],
  [/timescale/, "Set `timescale`."],
  [/x-initial|initreg|rand\+reset/, "Set `powerup`."],
  [/seed/i, "Set `seeds`."],
  [/^(-sv_lib|--?LDFLAGS|-l\w)/, "List the C sources in the task, or make it a library in lab.yaml."],
  [/assert|bbox|no-timing|Wno-|nosva|delay_mode|nbaopt/i, "It could hide a failure. Remove it."],
  [/^\+/, "If it is for the testbench, put it under `plusargs`. Otherwise remove it."],
];

export type FlagUse = { use: "pass"; tool: keyof ToolFlags; flag: string } | { use: "skip" | "none"; flag: string };

/** Takes one flag, with its value, off the front of `words`. One that none of the `tools` may get is refused. */
export function takeFlag(words: string[], tools: (keyof ToolFlags)[], where: string): FlagUse {
  const word = words.shift() ?? "";
  const flag = TAKES_VALUE.test(word) ? `${word} ${words.shift() ?? ""}` : word;
  const isGuarded = GUARDED_RULES.test(/^--?Wno-(.*)/.exec(flag)?.[1] ?? "");
  const tool = isGuarded ? undefined : tools.find((each) => PASSED[each].test(flag));
  if (tool) return { use: "pass", tool, flag };
  if (DONE_ANYWAY.test(flag)) return { use: "none", flag };
  if (IDLE.test(flag)) return { use: "skip", flag };
  const remedy =
    REFUSED.find(([pattern]) => pattern.test(flag))?.[1] ??
    "airlab cannot tell that it leaves the result alone. Remove it; docs/projects.md lists what is taken.";
  throw badInput(printable(`${where} has the option "${flag.trim()}".`), remedy);
}

/** A tool's flags as arguments. */
export const argumentsOf = (flags: string[]): string[] =>
  flags.flatMap((flag) => (/^-[DU]/.test(flag) ? flag : flag.split(" ")));
