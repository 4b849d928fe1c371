import { type Hooks, textIn } from "./hooks.ts";

/** The digest of the last verdict that each session was given. */
export type Verdicts = Map<string, string>;

/** Notes the verdicts that come in prompts, from the driver or a push. A digest runs to the next blank line. */
export function verdictsInPrompts(verdicts: Verdicts): Hooks {
  return {
    async "chat.message"({ sessionID }, { parts }) {
      const digest = /^VERDICT .*(\n.+)*/m.exec(textIn(parts))?.[0];
      if (digest) verdicts.set(sessionID, digest.slice(0, 2500));
    },
  };
}
