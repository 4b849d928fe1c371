import type { Job } from "../../job.ts";
import type { Box } from "../../lab/engine/box.ts";
import { readTraffic } from "../../lab/traffic/client.ts";
import { describeAttempt } from "../../lab/traffic/describe-attempt.ts";
import { analyzeTraffic } from "../../lab/traffic/watched.ts";

const MAX_BLOCKED = 50;

/**
 * Tells what tried to reach a network, with the command lines that the journal leaves out. Undefined if the sentinel
 * could not be asked.
 */
export async function reportBlocked({ progress }: Job, sentinel: Box): Promise<string[] | undefined> {
  const snapshot = await readTraffic(sentinel).catch(() => undefined);
  const attempts = snapshot && analyzeTraffic({ snapshot, canaries: [] }).attempts;
  const blocked = attempts?.slice(0, MAX_BLOCKED).map(describeAttempt);
  for (const text of blocked ?? []) progress({ type: "notice", text: `Blocked: ${text}` });
  return blocked;
}
