import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { airlab } from "../support/cli.ts";
import { labFolder } from "../support/folders.ts";

test("SmolLM2 is added with a warning of its short context, and answers through OpenCode", async ({ skip }) => {
  const cwd = labFolder();
  const run = (...args) => airlab(args, { cwd });
  const added = await run("model", "add", "HuggingFaceTB/SmolLM2-135M-Instruct", "--name", "smol", "--json");
  if (/Hugging Face refused|could not be reached|hub gave no listing/.test(added.stderr))
    skip(added.json.error.message);
  expect(added.exitCode, added.stderr).toBe(0);
  onTestFinished(async () => {
    await run("down");
    await run("model", "remove", "smol");
  });
  expect(added.json.warnings.map(({ id }) => id)).toEqual(["context"]);

  // OpenCode's own instructions and tools would fill this model's context. A narrow top_p makes it say the likeliest.
  const brief = { mode: "primary", prompt: "Answer in one sentence.", permission: { "*": "deny" }, top_p: 0.01 };
  writeFileSync(join(cwd, "opencode.json"), JSON.stringify({ agent: { brief } }));
  const question = "What is the capital of France?";
  const answer = await run("code", "run", "--model=lab/smol:latest", "--agent=brief", "--title=t", question);
  expect(answer, answer.stderr).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("Paris") });

  // It reads 8192 tokens, which takes minutes on two idle cores and hours on busy ones.
  if (process.env.AIRLAB_CHECK_MODEL) {
    const check = await run("model", "check", "smol", "--json");
    console.log(check.json.checks);
    expect(check.exitCode).toBe(1);
    expect(check.json.context).toEqual({ asked: 32768, trained: 8192, tokens: 8192 });
    expect(check.json.tokensPerSecond).toBeGreaterThan(0);
  } else console.log("Skipped `model check`, which is slow. AIRLAB_CHECK_MODEL=1 runs it.");

  const { json: status } = await run("status", "--json");
  expect(status).toMatchObject({ state: "up", attempts: [] });
  expect(status.sealed.filter(({ ok }) => !ok)).toEqual([]);
});
