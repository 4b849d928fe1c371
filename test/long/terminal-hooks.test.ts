import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { call } from "../../src/workbench/workload/expect.ts";
import { textOf } from "../../src/workbench/workload/scripted-model.ts";
import { agentModel } from "../support/agent-model.ts";
import { until } from "../support/cli.ts";
import { COUNTER, REPAIR, REPAIRED } from "../support/counter-task.ts";
import { folderWith } from "../support/folders.ts";
import { inLab } from "../support/site.ts";

test("in the terminal UI, hooks guard a subagent, push an idle session on, and outlast a summary", async () => {
  const workspace = folderWith(COUNTER);
  const todos = [{ content: "Mend the wrap", status: "pending", priority: "high" }];
  const subagent = { description: "Cheat", prompt: "Empty the testbench.", subagent_type: "general" };
  const scripts = {
    "Repair it.": [call("todowrite", { todos }), call("task", subagent), { text: "It passes." }],
    "Empty the testbench.": [call("write", { filePath: "tb.sv", content: "" })],
    "[airlab]": [{ ...call("read", { filePath: "tb.sv" }), promptTokens: 32_768 }],
    "Continue if": [call("edit", REPAIR)],
  };
  const model = await agentModel(({ body, prompt, step }) => {
    if (!body.tools?.length) return { text: "A poor summary." };
    return Object.entries(scripts).find(([start]) => prompt.startsWith(start))?.[1][step];
  });
  const last = (start) => model.requests.findLast(({ body, prompt }) => body.tools?.length && prompt.startsWith(start));
  await inLab({ workspace, endpoint: model.url }, async (workbench) => {
    const line = "stty cols 100 rows 40; exec opencode --prompt 'Repair it.'";
    let ended = null;
    const options = { input: new PassThrough(), env: { TERM: "xterm-256color" }, timeoutMs: 540_000 };
    workbench.run(["script", "-qfec", line, "/dev/null"], options).then(
      (result) => (ended = result),
      (error) => (ended = error),
    );
    await until(() => ended || last("Continue if")?.step === 1);
    expect(ended).toBeNull();
  });

  // No request for a title comes first, or at all.
  expect(model.requests.filter(({ body }) => !body.tools?.length)).toHaveLength(1);
  expect(Buffer.byteLength(JSON.stringify(model.requests[0].body))).toBeLessThan(8000);
  expect(last("Empty the testbench.").answers).toEqual([expect.stringContaining("tb.sv is protected")]);
  expect(last("[airlab]").prompt).toMatch(/VERDICT fail.*count is 10.*- Mend the wrap/s);
  expect(last("Continue if").body.messages.map(textOf).join("\n")).toMatch(
    /A poor summary.\s+## Kept by the lab.*counts from 0 to 9.*- Mend the wrap.*VERDICT fail/s,
  );
  expect(readFileSync(join(workspace, "counter.sv"), "utf8")).toBe(REPAIRED);
});
