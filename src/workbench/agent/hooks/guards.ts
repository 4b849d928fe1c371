import { compaction } from "./compaction.ts";
import { elidedCode } from "./elided-code.ts";
import { emptyChange } from "./empty-change.ts";
import { combine, type Hooks, type Surroundings } from "./hooks.ts";
import { idlePush } from "./idle-push.ts";
import { lintAfterChange } from "./lint-after-change.ts";
import { lspOutput } from "./lsp-output.ts";
import type { PromptLock } from "./prompt-lock.ts";
import { protectedFiles } from "./protected-files.ts";
import { simulatorOutput } from "./simulator-output.ts";
import { unreadFiles } from "./unread-files.ts";
import { type Verdicts, verdictsInPrompts } from "./verdicts.ts";

/** Every hook, in the order in which they run. Each deals with one way in which a model fails. */
export function guards(surroundings: Surroundings, lock: PromptLock): Hooks {
  const verdicts: Verdicts = new Map();
  return combine(
    protectedFiles(surroundings),
    elidedCode(surroundings),
    unreadFiles(surroundings),
    emptyChange(surroundings),
    lintAfterChange(surroundings),
    simulatorOutput(surroundings, verdicts),
    lspOutput(surroundings),
    verdictsInPrompts(verdicts),
    compaction(surroundings, verdicts),
    idlePush(surroundings, lock),
  );
}
