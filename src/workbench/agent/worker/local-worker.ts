import type { Worker } from "../../../shared/solve/worker.ts";
import type { LocalAgent } from "./local-agent.ts";
import { type TextSettings, textTurn } from "./text-turn.ts";
import type { WorkingCopy } from "./working-copy.ts";

/** The worker itself, inside the lab. Work with no tools needs no `agent`. */
export function localWorker(copy: WorkingCopy, settings: TextSettings, agent?: LocalAgent): Worker {
  return {
    ask: agent?.ask ?? (() => Promise.reject(new Error("OpenCode was not started."))),
    tell: (question, signal) => textTurn(settings, question, signal),
    async write(files) {
      for (const [path, text] of files) copy.write(path, text);
    },
    async reset() {
      copy.reset();
      await agent?.forget();
    },
    collect: async () => copy.collect(),
  };
}
