import type { ActivityWatcher } from "../../../shared/model/activity.ts";
import type { Hooks } from "./hooks.ts";

type Watch = (watcher: ActivityWatcher) => Promise<() => Promise<void>>;

/** While any session works, tells the user how long the model has been reading, and what the gateway repaired. */
export function progress(watch: Watch, tell: (text: string) => void): Hooks {
  const busy = new Set<string>();
  let watching: ReturnType<Watch> | undefined;
  return {
    async event({ event }) {
      if (event.type !== "session.status") return;
      const { sessionID, status } = event.properties;
      if (status.type === "idle") busy.delete(sessionID);
      else busy.add(sessionID);
      if (busy.size > 0) {
        watching ??= watch({ onWait: tell, onRepair: ({ detail }) => tell(`Repaired: ${detail}`) });
        return;
      }
      const ended = watching;
      watching = undefined;
      await (await ended)?.();
    },
  };
}
