import { spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { $ } from "zx";
import { asset } from "../../src/host/assets.ts";
import { airlab } from "../support/cli.ts";
import { folderWith } from "../support/folders.ts";
import { TUTORIAL } from "../support/tutorial.ts";

const ENDED = "the command ended with ";

/** What differs from run to run. The model may also need another round on another kind of processor. */
const general = (line) => line.replace(/\d+(\.\d+)*/g, "N").replace(/\brounds\b/, "round");

// It runs alone, since Ollama is many times slower on cores that it has to share.
test("the tutorial's commands work in a fresh copy with an empty home, and print what the page shows", {
  timeout: 3_600_000,
}, async ({ skip }) => {
  // `~` is replaced in the text, since the package clients have their settings in the real home.
  const user = folderWith();
  const [clone, AIRLAB_HOME] = [join(user, "airlab の clone"), join(user, ".local/share/airlab")];
  mkdirSync(clone);
  await $({ cwd: asset() })`git ls-files -z | tar -c --null -T - | tar -x -C ${clone}`;
  const env = { ...process.env, AIRLAB_HOME, AIRLAB_ENGINE: "private" };
  const shell = spawn("bash", ["-O", "expand_aliases"], { cwd: clone, env });
  onTestFinished(async () => {
    shell.kill();
    for (const home of [AIRLAB_HOME, join(user, "airlab-tutorial/offline/lab")])
      await airlab(["down"], { env: { ...env, AIRLAB_HOME: home } });
  });

  const lines = createInterface(shell.stdout)[Symbol.asyncIterator]();
  for (const { command, shown } of TUTORIAL) {
    shell.stdin.write(`{ ${command.replaceAll("~/", `${user}/`)}\n} 2>&1 < /dev/null; echo "${ENDED}$?"\n`);
    const printed = [];
    while (!printed.at(-1)?.startsWith(ENDED)) printed.push((await lines.next()).value.replaceAll(user, "~"));
    const story = [command, ...printed].join("\n");
    if (/Hugging Face refused|hub gave no listing/.test(story)) skip(story);
    const isRefusal = /^(fail|Lab: +leaking)\b/.test(shown.at(-1) ?? "");
    expect(printed.at(-1), story).toBe(`${ENDED}${isRefusal ? 1 : 0}`);
    let rest = printed.map(general);
    for (const line of shown.map(general)) {
      expect(rest, story).toContain(line);
      rest = rest.slice(rest.indexOf(line) + 1);
    }
  }
});
