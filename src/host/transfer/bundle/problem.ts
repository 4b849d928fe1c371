import { AirlabError, Exit } from "../../../shared/error.ts";

/** What is wrong with one file of a bundle. */
export interface Problem {
  kind: "missing" | "damaged" | "unexpected" | "untrusted";
  path: string;
  detail?: string;
}

const REMEDIES: Record<Problem["kind"], string> = {
  untrusted: "Do not install it. Check that --trust names the public key of whoever made it, or have it signed again.",
  missing: "Run the same `airlab bundle` again where it was made. It rewrites only what is missing or damaged.",
  get damaged() {
    return this.missing;
  },
  unexpected: "Delete the unexpected files. airlab never reads them.",
};

export function describeProblem({ kind, path, detail }: Problem): string {
  return `${path} is ${kind}${detail ? `: ${detail}` : ""}`;
}

export function remedyFor(problems: Problem[]): string {
  const present = Object.entries(REMEDIES).filter(([kind]) => problems.some((problem) => problem.kind === kind));
  return [...new Set(present.map(([, remedy]) => remedy))].join("\n");
}

/** The bundle is not what its maker wrote. */
export class Refusal extends AirlabError {
  constructor(readonly problems: Problem[]) {
    const lines = problems.map((problem) => `  ${describeProblem(problem)}`);
    super(`The bundle is refused:\n${lines.join("\n")}`, remedyFor(problems), Exit.no);
  }
}

/** Runs a check, and adds what it refuses to `problems`, so that the next check can run too. */
export async function noting<T>(problems: Problem[], check: () => Promise<T> | T): Promise<T | undefined> {
  try {
    return await check();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    problems.push(...error.problems.filter(({ path }) => !problems.some((known) => known.path === path)));
    return undefined;
  }
}
