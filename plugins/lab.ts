// The agents and the guards are one plugin, so that where the lab's agent exists, its guards are in force.

import { watchActivity } from "../src/shared/model/activity.ts";
import { IMAGE } from "../src/shared/policy/image.ts";
import { agents, loadAgentPolicy } from "../src/workbench/agent/hooks/agents.ts";
import { guards } from "../src/workbench/agent/hooks/guards.ts";
import { combine } from "../src/workbench/agent/hooks/hooks.ts";
import { progress } from "../src/workbench/agent/hooks/progress.ts";
import { type PromptingClient, PromptLock } from "../src/workbench/agent/hooks/prompt-lock.ts";
import { newsFor, type ReadingClient, surroundingsOf } from "../src/workbench/agent/hooks/surroundings.ts";

export default {
  id: "airlab-lab",
  async server({ client, directory }: { client: ReadingClient & PromptingClient; directory: string }) {
    return combine(
      agents(await loadAgentPolicy(IMAGE.policy)),
      progress(watchActivity, newsFor(client)),
      guards(surroundingsOf(client, directory), new PromptLock(client)),
    );
  },
};
