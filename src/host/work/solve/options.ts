import type { Container } from "dockerode";
import { badInput } from "../../../shared/error.ts";
import { MODES, type Mode } from "../../../shared/solve/course.ts";
import { count } from "../../../shared/text/count.ts";
import { endpointUpstream } from "../../provision/lab-file/server.ts";
import { parseDuration } from "../../text/duration.ts";

export interface SolveOptions {
  maxRounds: number;
  /** For each attempt, from its first prompt. */
  timeoutMs: number;
  silenceMs: number;
  bestOf: number;
  /** Attempts at once. */
  parallel?: number;
  endpoint?: string;
  model?: string;
  review: boolean;
  reviewerModel?: string;
  mode: Mode | "auto";
  seed?: number;
  /** The ollama container that all attempts share. It is a function, so that a record leaves it out. */
  models?(): Container;
}

export const DEFAULTS = { maxRounds: "8", timeout: "1h", silence: "15m", bestOf: "1", mode: "auto" };

/** The flags as they were typed. */
export type Flags = Partial<
  typeof DEFAULTS & Record<"parallel" | "endpoint" | "model" | "reviewerModel" | "seed", string>
> & {
  review?: boolean;
};

export function solveOptions(flags: Flags): SolveOptions {
  const { maxRounds, timeout, silence, bestOf, parallel, endpoint, model, reviewerModel, mode, seed } = {
    ...DEFAULTS,
    ...flags,
  };
  for (const name of [model, reviewerModel]) {
    if (name !== undefined && !/^[^\s,]{1,200}$/.test(name.trim()))
      throw badInput(`"${name.slice(0, 200)}" is not a model's name.`, "Name one model, such as qwen3-coder:30b.");
  }
  return {
    maxRounds: count("--max-rounds", maxRounds, 1000),
    timeoutMs: duration("--timeout", timeout),
    silenceMs: duration("--silence", silence),
    bestOf: count("--best-of", bestOf, 64),
    parallel: parallel === undefined ? undefined : count("--parallel", parallel, 16),
    endpoint: endpoint === undefined ? undefined : endpointUpstream(endpoint).url,
    model,
    reviewerModel,
    review: Boolean(flags.review || reviewerModel),
    mode: modeIn(mode),
    seed: seed === undefined ? undefined : count("--seed", seed, MAX_SEED),
  };
}

/** Later rounds and attempts add to it, and a server takes 31 bits. */
const MAX_SEED = 10 ** 9;

function modeIn(typed: string): SolveOptions["mode"] {
  const mode = MODES.find((name) => name === typed.trim().toLowerCase());
  if (mode) return mode;
  throw badInput(`--mode cannot be "${typed.slice(0, 100)}".`, `Give one of: ${MODES.join(", ")}.`);
}

function duration(flag: string, typed: string): number {
  const ms = parseDuration(typed);
  if (ms >= 1000) return ms;
  throw badInput(`${flag} is less than a second.`, "Write it as 90s, 10m or 1h30m.");
}
