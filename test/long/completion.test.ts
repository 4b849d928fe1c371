import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { describe, expect, test } from "vitest";
import { fishScript } from "../../scripts/completion/fish.ts";
import { tableOf } from "../../scripts/completion/table.ts";
import { zshScript } from "../../scripts/completion/zsh.ts";
import { airlab } from "../support/cli.ts";
import { AWKWARD_HELP, COMPLETIONS, folderToComplete, keysFor } from "../support/completion.ts";
import { folderWith } from "../support/folders.ts";
import { condaTools } from "../support/tools.ts";

// bash is in test/unit/completion.test.ts.

const bin = await condaTools("zsh", "fish");

const scriptFor = async (shell) => (await airlab(["completion", shell])).stdout;
const awkward = () =>
  tableOf(new Command("airlab").addCommand(new Command("odd").description(AWKWARD_HELP)).helpCommand(true));

function run([program, ...args], { home, cwd, input }) {
  const env = { PATH: `${bin}:${process.env.PATH}`, HOME: home, LC_ALL: "C.UTF-8", TERM: "xterm" };
  return execFileSync(program, args, { cwd, env, input, encoding: "utf8", timeout: 120_000 });
}

describe("zsh", () => {
  const SOURCED = "autoload -U compinit && compinit -u\nsource ~/_airlab";
  const IN_FPATH = "fpath=(~ $fpath)\nautoload -U compinit && compinit -u";

  /** zsh completes only in a terminal. The keys wait for its line editor, before which the terminal would eat some. */
  function type(keys, { script, load, cwd }) {
    const home = folderWith({ _airlab: script, ".zshrc": `bindkey -e\nPS1=ready\nstty cols 200 rows 50\n${load}\n` });
    writeFileSync(join(home, "keys"), keys);
    const driver = `zmodload zsh/zpty; zpty z zsh -d -i; while IFS= read -r line; do
      zpty -r z seen $'*ready*\\e\\\\[?2004h*'; print -rn -- $seen; zpty -w z $line; done < ~/keys; zpty -r z; true`;
    return run(["zsh", "-fc", driver], { home, cwd });
  }

  test.each([
    ["sourced", SOURCED],
    ["in fpath", IN_FPATH],
  ])("completes each line at a real Tab, %s", async (_, load) => {
    const words = join(folderWith(), "words");
    type(keysFor(words), { script: await scriptFor("zsh"), load, cwd: folderToComplete() });
    const found = readFileSync(words, "utf8").split("\n");
    expect(COMPLETIONS.map(([typed], at) => [typed, found[at]])).toEqual(COMPLETIONS);
  });

  test("shows awkward help as it is, and runs none of it", () => {
    const cwd = folderWith();
    expect(type("airlab \t\x15exit\n", { script: zshScript(awkward()), load: SOURCED, cwd })).toContain(AWKWARD_HELP);
    expect(readdirSync(cwd)).toEqual([]);
  });
});

describe("fish", () => {
  function offered(script, line, cwd) {
    const home = folderWith({ "airlab.fish": script });
    const output = run(["fish", "-c", "source ~/airlab.fish; complete -C $argv[1]", line], { home, cwd });
    return output.split("\n").filter(Boolean);
  }

  test("completes each line", async () => {
    const [script, cwd] = [await scriptFor("fish"), folderToComplete()];
    const found = COMPLETIONS.map(([typed]) => {
      const last = typed.replace(/.*(?<!\\) /, "").replaceAll("\\", "");
      // fish also lists what only has the typed letters somewhere, but prefers what starts with them.
      const words = offered(script, `airlab ${typed}`, cwd)
        .map((line) => line.split("\t")[0].replace(/\/$/, ""))
        .filter((word) => word.startsWith(last));
      return [typed, words.join(", ") || last];
    });
    expect(found).toEqual(COMPLETIONS);
  });

  test("shows awkward help as it is, and runs none of it", () => {
    const cwd = folderWith();
    expect(offered(fishScript(awkward()), "airlab od", cwd)).toEqual([`odd\t${AWKWARD_HELP}`]);
    expect(readdirSync(cwd)).toEqual([]);
  });
});
