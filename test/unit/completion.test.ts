import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { airlab } from "../support/cli.ts";
import { COMPLETIONS, folderToComplete, keysFor } from "../support/completion.ts";
import { folderWith } from "../support/folders.ts";

// zsh and fish are in test/long/completion.test.ts.

test("bash completes each line at a real Tab, with no program on its PATH", async () => {
  const own = folderWith({ inputrc: "" });
  const [script, words] = [join(own, "airlab.bash"), join(own, "words")];
  writeFileSync(script, `set -u\nPATH=/nowhere\n${(await airlab(["completion", "bash"])).stdout}`);
  const { stderr } = spawnSync("bash", ["--noprofile", "--norc", "-i"], {
    cwd: folderToComplete(),
    env: { PATH: process.env.PATH, HOME: own, INPUTRC: join(own, "inputrc"), LC_ALL: "C.UTF-8", TERM: "dumb" },
    input: `source '${script}'\n${keysFor(words)}`,
    encoding: "utf8",
    // Or it would take over the terminal that runs the tests.
    detached: true,
  });
  const found = readFileSync(words, "utf8").split("\n");
  expect(COMPLETIONS.map(([typed], at) => [typed, found[at]])).toEqual(COMPLETIONS);
  expect(stderr).not.toMatch(/not found|unbound/);
});

test.each(["bash", "zsh", "fish"])(
  "the script for %s needs no lab, writes nothing, and comes as JSON",
  async (shell) => {
    const cwd = folderWith({ "lab.yaml": "not: [a lab" });
    const options = { cwd, env: { AIRLAB_HOME: join(cwd, "home") } };
    const plain = await airlab(["completion", shell], options);
    expect(plain).toMatchObject({ exitCode: 0, stderr: "", stdout: expect.stringContaining("airlab model add") });
    expect(plain.stdout).not.toContain("slurm-job");
    expect((await airlab(["--json", "completion", shell], options)).json).toEqual({ shell, script: plain.stdout });
    expect(readdirSync(cwd)).toEqual(["lab.yaml"]);
  },
);

test("another shell is refused, with the choices", async () => {
  expect(await airlab(["completion", "tcsh"])).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining("bash, zsh, fish"),
  });
});
