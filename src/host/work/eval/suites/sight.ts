import { badInput } from "../../../../shared/error.ts";
import { isInside } from "../../../../shared/system/inside.ts";
import { realPathOf } from "../../../system/real-path.ts";
import type { Suite } from "./suite.ts";

/** The agent's lab has lab.yaml's `mounts`, through which it could read what is hidden from it. */
export function requireOutOfSight({ path, problems }: Suite, mounts: string[] = []): void {
  if (!problems.some(({ hidden }) => hidden)) return;
  const suite = realPathOf(path);
  const shown = mounts.find((mount) => isInside(realPathOf(mount), suite) || isInside(suite, realPathOf(mount)));
  if (shown === undefined) return;
  throw badInput(
    `The lab mounts ${shown}, so the model could read the suite's references.`,
    "Move the suite elsewhere, or take that folder out of `mounts` in lab.yaml.",
  );
}
