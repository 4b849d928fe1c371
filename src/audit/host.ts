import type { HostReport } from "../report/schema.ts";
import { analyzeHost } from "./host-analysis.ts";
import { collectHostFacts } from "./host-facts.ts";

/** Reads this machine's own network state, and sends nothing. */
export async function readHost(): Promise<HostReport> {
  return analyzeHost(await collectHostFacts());
}
