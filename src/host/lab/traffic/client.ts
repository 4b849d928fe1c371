import { AirlabError, messageOf } from "../../../shared/error.ts";
import { printable } from "../../../shared/text/printable.ts";
import type { CanaryRun, Namespace, NetworkAttempt, TrafficSnapshot } from "../../../shared/traffic/snapshot.ts";
import type { Box } from "../engine/box.ts";

/** NET_ADMIN sets the routes and reads the packet log. The other two name the process behind a socket. */
export const SENTINEL_CAPABILITIES = ["NET_ADMIN", "SYS_PTRACE", "DAC_READ_SEARCH"];

const TIMEOUT_MS = 30_000;

export async function waitUntilWatching(sentinel: Box): Promise<void> {
  await ask(sentinel, "wait");
}

/** Everything seen so far, including what was still on its way. Throws if the sentinel does not answer. */
export async function readTraffic(sentinel: Box): Promise<TrafficSnapshot> {
  return JSON.parse(await ask(sentinel, "snapshot"));
}

/** Reads the lab's interfaces and processes, and sends nothing. */
export async function readNamespace(sentinel: Box): Promise<Namespace> {
  return JSON.parse(await ask(sentinel, "namespace"));
}

/** Makes one try of each kind from `box`. A failure is evidence too, so it is returned, not thrown. */
export async function sendCanaries(box: Box, phase: CanaryRun["phase"]): Promise<CanaryRun> {
  const started = Date.now();
  try {
    const result = await box.run(["node", "/opt/airlab/canary.mjs", phase], { timeoutMs: TIMEOUT_MS });
    if (result.timedOut || result.exitCode !== 0) throw new Error(result.stderr.trim() || "the canary did not finish");
    return { ...JSON.parse(result.stdout), phase };
  } catch (error) {
    return { phase, started, ended: Date.now(), sent: [], error: messageOf(error).slice(-500) };
  }
}

/** The attempt on one line of the sentinel's output, if the line holds one. */
export function parseLogLine(line: string): NetworkAttempt | undefined {
  try {
    const { attempt } = JSON.parse(line);
    return typeof attempt.protocol === "string" && typeof attempt.count === "number" ? attempt : undefined;
  } catch {
    return undefined;
  }
}

async function ask(sentinel: Box, request: string): Promise<string> {
  const result = await sentinel.run(["/opt/airlab/bin/sentinel", request], { timeoutMs: TIMEOUT_MS });
  if (!result.timedOut && result.exitCode === 0) return result.stdout;
  const reason = result.timedOut ? "it timed out" : result.stderr.trim().slice(-500) || `exit code ${result.exitCode}`;
  throw new AirlabError(
    `The sentinel does not answer: ${printable(reason)}`,
    "Run `airlab down` and try again. The sentinel needs a kernel with nftables, NAT and nfnetlink_log.",
  );
}
