// The agents and the gates are one plugin, so that where the lab's agent exists, its gates are in force.
import { agents, loadAgentPolicy } from "../src/hooks/agents.ts";
import { gates } from "../src/hooks/gates.ts";
import { combine } from "../src/hooks/hooks.ts";
import { PromptGate, type PromptingClient } from "../src/hooks/prompt-gate.ts";
import { type ReadingClient, surroundingsOf } from "../src/hooks/surroundings.ts";
import { IMAGE } from "../src/policy/image.ts";

export default {
  id: "airlab-lab",
  async server({ client, directory }: { client: ReadingClient & PromptingClient; directory: string }) {
    return combine(
      agents(await loadAgentPolicy(IMAGE.policy)),
      gates(surroundingsOf(client, directory), new PromptGate(client)),
    );
  },
};
