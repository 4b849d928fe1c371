import type { Activity, Repair } from "../../shared/model/activity.ts";
import type { ChatRequest } from "./chat-request.ts";

const KEPT_REPAIRS = 500;
const CHARACTERS_PER_TOKEN = 3.5;
/** Below this, a wait is mostly overhead, and says little of the speed. */
const TELLING_TOKENS = 200;

/** What the gateway is waiting for, and what it has repaired. */
export class ActivityLog {
  private readonly waits = new Set<{ model: string; tokens: number; since: number }>();
  private readonly repairs: Activity["repairs"] = [];
  private last = { model: "", prompt: "", secondsPerToken: 0 };

  constructor(private readonly log: (line: string) => void) {}

  record(model: string, repair: Repair): void {
    const entry = { ...repair, number: (this.repairs.at(-1)?.number ?? 0) + 1, time: new Date().toISOString(), model };
    if (this.repairs.push(entry) > KEPT_REPAIRS) this.repairs.shift();
    this.log(`repair ${JSON.stringify(entry)}`);
  }

  /** Notes that a model reads a prompt. Call the result at its first token, or with false if none comes. */
  reading({ model, tools, messages }: ChatRequest): (hasAnswered?: boolean) => void {
    const prompt = JSON.stringify([tools, messages]);
    if (this.last.model !== model) this.last = { model, prompt: "", secondsPerToken: 0 };
    const last = this.last;
    let cached = 0;
    while (cached < prompt.length && prompt[cached] === last.prompt[cached]) cached++;
    last.prompt = prompt;
    const wait = { model, tokens: Math.ceil((prompt.length - cached) / CHARACTERS_PER_TOKEN), since: Date.now() };
    this.waits.add(wait);
    return (hasAnswered = true) => {
      const tells = this.waits.delete(wait) && hasAnswered && wait.tokens >= TELLING_TOKENS;
      if (tells) last.secondsPerToken = (Date.now() - wait.since) / 1000 / wait.tokens;
    };
  }

  now(): Activity {
    const reading = [...this.waits].map(({ model, tokens, since }) => ({
      model,
      tokens,
      seconds: (Date.now() - since) / 1000,
      expectedSeconds: (model === this.last.model && tokens * this.last.secondsPerToken) || undefined,
    }));
    return { reading, repairs: this.repairs };
  }
}
