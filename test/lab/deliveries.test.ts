import { expect, test } from "vitest";
import { agentModel } from "../support/agent-model.ts";
import { COUNTER, REPAIR, REPAIRED } from "../support/counter-task.ts";
import { DELIVERIES } from "../support/deliveries.ts";
import { filesIn, folderWith } from "../support/folders.ts";
import { recordOf, solve } from "../support/solve.ts";

async function deliver(replies) {
  const [task, left] = [folderWith(COUNTER), [...replies]];
  const model = await agentModel(({ step }) => (step === 0 ? left.shift() : undefined));
  const { json } = await solve(model, task, "--max-rounds", "1");
  return { json, files: filesIn(task), turn: recordOf(json).attempts[0].rounds[0].turn };
}

test.each(Object.entries(DELIVERIES))("the fix passes in one round: %s", async (_, [replies, kind]) => {
  const { json, files, turn } = await deliver(replies);
  expect([json.verdict, files["counter.sv"]]).toEqual(["pass", REPAIRED]);
  expect(turn.repairs[0]?.kind).toBe(kind);
});

test("a call that is only quoted is not run", async () => {
  const quoted = JSON.stringify({ name: "edit", arguments: REPAIR });
  const { json, files, turn } = await deliver([{ text: `A call looks like \`${quoted}\`, but I will not make it.` }]);
  expect([json.verdict, files, turn.tools]).toEqual(["fail", COUNTER, []]);
});
