import type { Mode } from "../../../shared/solve/course.ts";
import type { Home } from "../../home.ts";
import { LEAST_USEFUL_CONTEXT } from "../../provision/models/check/assess.ts";
import { findingsOn, type ModelFindings } from "../../provision/models/check/findings.ts";

export interface Choice {
  mode: Mode;
  /** For the user. */
  why: string;
  /** The tokens that the model can read. */
  context: number;
  /** For a model that has none of its own. */
  temperature?: number;
}

/** Ollama's default of 0.8 suits talk, and makes slips in code. */
const CODE_TEMPERATURE = 0.2;

/** How to start with a model. `home` is given only if the model is one of its store. */
export async function chooseMode(model: string, asked: Mode | "auto", context: number, home?: Home): Promise<Choice> {
  const findings = home ? await findingsOn(home, model) : {};
  const temperature = findings.hasTemperature === false ? CODE_TEMPERATURE : undefined;
  return { ...modeFor(asked, context, findings), temperature };
}

export function modeFor(asked: Mode | "auto", wanted: number, { trainedContext, callsTools }: ModelFindings): Choice {
  const context = Math.min(wanted, trainedContext ?? wanted);
  if (asked !== "auto") return { mode: asked, context, why: "as asked" };
  if (context < LEAST_USEFUL_CONTEXT) return { mode: "text", context, why: `it reads only ${context} tokens` };
  if (callsTools === undefined) return { mode: "tools", context, why: "until they get nowhere" };
  return callsTools
    ? { mode: "tools", context, why: "`model check` saw it call one" }
    : { mode: "text", context, why: "`model check` saw it call no tool" };
}
