import * as z from "zod";
import { OLLAMA_URL } from "../policy/image.ts";

export const ACTIVITY_ROUTE = "/airlab/activity";

/** One thing that the gateway did to a reply. `detail` names tools and arguments, and holds none of their values. */
export const repairSchema = z.object({
  kind: z.enum([
    "text-call",
    "json",
    "tool-name",
    "argument",
    "retry",
    "continued",
    "tools-in-prompt",
    "code-in-reply",
  ]),
  detail: z.string(),
});
export type Repair = z.output<typeof repairSchema>;

/** What the gateway is waiting for, and its last repairs. */
export interface Activity {
  /** Requests that have no first token yet. `tokens` is an estimate of the part that the server has not cached. */
  reading: { model: string; tokens: number; seconds: number; expectedSeconds?: number }[];
  repairs: (Repair & { number: number; time: string; model: string })[];
}

export interface ActivityWatcher {
  onRepair(repair: Activity["repairs"][number]): void;
  onWait(text: string): void;
}

const POLL_MS = 10_000;

async function readActivity(): Promise<Activity> {
  try {
    const reply = await fetch(OLLAMA_URL + ACTIVITY_ROUTE, { signal: AbortSignal.timeout(POLL_MS) });
    return { reading: [], repairs: [], ...((await reply.json()) as object) };
  } catch {
    // The request itself will say what is wrong with the gateway.
    return { reading: [], repairs: [] };
  }
}

/** Tells of waits and new repairs, until the function that it returns is called. */
export async function watchActivity({ onRepair, onWait }: ActivityWatcher): Promise<() => Promise<void>> {
  let seen = (await readActivity()).repairs.at(-1)?.number ?? 0;
  const look = async () => {
    const { reading, repairs } = await readActivity();
    for (const repair of repairs.filter(({ number }) => number > seen)) onRepair(repair);
    seen = Math.max(seen, repairs.at(-1)?.number ?? 0);
    return reading;
  };
  const timer = setInterval(async () => {
    const [oldest] = await look();
    if (oldest && oldest.seconds >= POLL_MS / 2000) onWait(describeWait(oldest));
  }, POLL_MS).unref();
  return async () => {
    clearInterval(timer);
    await look();
  };
}

export function describeWait({ model, tokens, seconds, expectedSeconds = 0 }: Activity["reading"][number]): string {
  const of = expectedSeconds > seconds ? `of about ${Math.ceil(expectedSeconds / 5) * 5} s` : "so far";
  return `${model} is reading about ${Number(tokens.toPrecision(2))} tokens: ${Math.round(seconds)} s ${of}`;
}
