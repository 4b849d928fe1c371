import { folderWith } from "./folders.ts";

/** A folder in which a completion that wrongly offers files, or folders, finds a second match or a wrong one. */
export const folderToComplete = () =>
  folderWith({ "my chip/tb.sv": "", "my notes.txt": "", "設計 1/lab.yaml": "", "仕様 1.md": "", "zebra.sv": "" });

/** What is typed after `airlab`, and the last word once Tab has been pressed, less a folder's slash. */
export const COMPLETIONS = [
  ["reg", "regress"],
  ["model ad", "add"],
  ["task in", "init"],
  ["help reg", "regress"],
  ["slurm", "slurm"],
  ["--works", "--workspace"],
  ["--json model rem", "remove"],
  ["--lab check regr", "regress"],
  ["--workspace my\\ chip model --json add --quanti", "--quantize"],
  ["--workspace '設計 1' check --dig", "--digest"],
  ["--lab=a:b.yaml check --dig", "--digest"],
  ["model add qwen3:30b --js", "--json"],
  ["up --dig", "--dig"],
  ["build --no-c", "--no-cache"],
  ["build --check --no-c", "--no-cache"],
  ["check --simulator ica", "icarus"],
  ["check --simulator=ica", "--simulator=icarus"],
  ["regress --waves f", "fst"],
  ["solve --mode pl", "plain"],
  ["completion z", "zsh"],
  ["completion zsh z", "z"],
  ["check --waves ze", "zebra.sv"],
  ["check --seed ze", "ze"],
  ["check --pass --dig", "--dig"],
  ["check --pass -- --dig", "--digest"],
  ["check --seed 1 zebra.sv 仕", "仕様 1.md"],
  ["check my\\ n", "my notes.txt"],
  ["--lab 設計\\ 1/l", "設計 1/lab.yaml"],
  ["--lab=ze", "--lab=zebra.sv"],
  ["up --workspace my", "my chip"],
  ["up --workspace=my", "--workspace=my chip"],
  ["bundle 設", "設計 1"],
  ["bundle ze", "ze"],
  ["verify ze", "zebra.sv"],
  ["regress --merge a my", "my chip"],
  ["status ze", "ze"],
  ["exec -- ls --js", "--js"],
  ["-- reg", "reg"],
  ["exec -- cat ze", "zebra.sv"],
];

/** Help that would run `touch` or end a string, were it not quoted. */
export const AWKWARD_HELP = "it's \"so\" [a]: $(touch ran) `touch ran` (touch ran) $HOME a\\b '; touch ran; '";

/** Keys that press Tab after each line and run it, in a shell where `airlab` adds its last word to a file. */
export const keysFor = (file) =>
  [
    `airlab() { local last="\${@: -1}"; printf '%s\\n' "\${last%/}" >> '${file}'; }`,
    ...COMPLETIONS.map(([typed]) => `airlab ${typed}\t`),
    "exit\n",
  ].join("\n");
