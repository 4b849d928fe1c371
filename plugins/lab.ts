// The agents and the guards are one plugin, so that where the lab's agent exists, its guards are in force.

import { IMAGE } from "../src/shared/policy/image.ts";
import { agents, loadAgentPolicy } from "../src/workbench/agent/hooks/agents.ts";
import { guards } from "../src/workbench/agent/hooks/guards.ts";
import { combine } from "../src/workbench/agent/hooks/hooks.ts";
import { type PromptingClient, PromptLock } from "../src/workbench/agent/hooks/prompt-lock.ts";
import { type ReadingClient, surroundingsOf } from "../src/workbench/agent/hooks/surroundings.ts";

export default {
  id: "airlab-lab",
  async server({ client, directory }: { client: ReadingClient & PromptingClient; directory: string }) {
    return combine(
      agents(await loadAgentPolicy(IMAGE.policy)),
      guards(surroundingsOf(client, directory), new PromptLock(client)),
    );
  },
};
