export interface TrialPlan {
  model: string;
  context: number;
  /** Takes Ollama's word for the context, and sends no long prompt. */
  quick: boolean;
}

/** Where a loaded model lies, as `/api/ps` has it. */
export interface Loaded {
  name: string;
  size: number;
  size_vram: number;
  context_length: number;
}

export interface ToolAnswer {
  error?: string;
  text: string;
  calls: { name: string; arguments: string }[];
}

/** What a model did in the lab. */
export type Trial =
  | { error: string }
  | {
      loaded?: Loaded;
      /** Absent when the plan was quick. */
      context?: { tokens: number; seconds: number };
      writing: { tokens: number; seconds: number };
      answers: ToolAnswer[];
    };

export const TOOL = "read_file";
export const FILE = "rtl/counter.sv";
export const TRIES = 3;

export function isRightCall({ calls }: ToolAnswer): boolean {
  return calls.some((call) => call.name === TOOL && [FILE, `./${FILE}`].includes(JSON.parse(call.arguments)?.path));
}
