import { type Enforcement, enforce, type Settings } from "../src/workbench/agent/opencode/enforce.ts";
import { withoutRemoteSkills } from "../src/workbench/agent/opencode/without-remote-skills.ts";

const filteredFetch = withoutRemoteSkills(fetch);

export default {
  id: "airlab-policy",
  async server(_input: unknown, enforcement: Enforcement) {
    if (enforcement.filters.includes("urls")) globalThis.fetch = filteredFetch;
    return { config: async (settings: Settings) => enforce(settings, enforcement) };
  },
};
