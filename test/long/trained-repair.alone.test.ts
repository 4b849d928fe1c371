import { expect, onTestFinished, test } from "vitest";
import { airlab } from "../support/cli.ts";
import { filesIn, folderWith, labFolder } from "../support/folders.ts";
import { recordOf } from "../support/solve.ts";
import { suiteTask } from "../support/suite.ts";

// It runs alone, since Ollama is many times slower on cores that it has to share.
test("SmolLM2-1.7B repairs a design in the sealed lab, and writes a long literal", { timeout: 3_000_000 }, async ({
  skip,
}) => {
  const cwd = labFolder();
  const run = (...args) => airlab(args, { cwd });
  const source = "HuggingFaceTB/SmolLM2-1.7B-Instruct";
  const added = await run("model", "add", source, "--quantize", "q4_K_M", "--name", "trained", "--json");
  if (/Hugging Face refused|could not be reached|hub gave no listing/.test(added.stderr))
    skip(added.json.error.message);
  expect(added.exitCode, added.stderr).toBe(0);
  onTestFinished(async () => {
    await run("down");
    await run("model", "remove", "trained");
  });

  // A seed gives other samples on another kind of processor, so there are more rounds than this one needs.
  const { files, file } = suiteTask("repair-1-distance");
  const task = folderWith(files);
  const flags = ["--model", "trained", "--seed", "1", "--max-rounds", "24", "--out", folderWith(), "--json"];
  const { json, stderr } = await run("solve", task, ...flags);
  expect(json.tasks[0], stderr).toMatchObject({ verdict: "pass", mode: "text" });
  expect(recordOf(json).attempts[0].blocked).toEqual([]);
  expect(filesIn(task)[file]).not.toBe(files[file]);
  expect((await run("check", task, "--json")).json.verdict).toBe("pass");

  const literal = `64'b${"0".repeat(63)}1`;
  const messages = [{ role: "user", content: `Repeat this line exactly:\nassign mask = ${literal};` }];
  const body = JSON.stringify({ model: "trained", messages, temperature: 0, max_tokens: 100 });
  const post = `fetch("http://127.0.0.1:11434/v1/chat/completions", { method: "POST", body: process.argv[1] })
    .then((reply) => reply.text()).then(console.log)`;
  const { stdout } = await run("exec", "--", "node", "-e", post, body);
  // The model cannot count, but it gets past Ollama's 32.
  expect(JSON.parse(stdout).choices[0].message.content).toMatch(/64'b0{40}/);
});
