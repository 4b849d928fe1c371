import { analyzeHost } from "./host-analysis.ts";
import { collectHostFacts } from "./host-facts.ts";
import type { HostReport } from "./report/schema.ts";

/** Reads this machine's own network state, and sends nothing. */
export async function readHost(): Promise<HostReport> {
  return analyzeHost(await collectHostFacts());
}
